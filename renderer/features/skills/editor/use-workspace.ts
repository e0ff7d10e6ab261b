import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useSyncExternalStore } from 'react';
import type { DefinitionFile } from '../../../../main/skills/skill.ts';
import { api, trpc, type Outputs } from '../../../api/client.ts';
import type { Drafts } from './drafts.ts';

/** How soon a change made in another editor shows. */
export const POLL_MS = 1500;

export interface OpenFile {
  path: string;
  /** As the user sees it: the draft if there is one. */
  text: string;
  disk: Outputs['skills']['read'][number];
  unsaved: boolean;
  /** The file has changed since its draft began. */
  conflicted: boolean;
}

export interface Workspace {
  /** The definition files, those with drafts, and the one that is shown. */
  files: OpenFile[];
  definitions: DefinitionFile[];
  error: { message: string } | null;
  edit: (path: string, text: string) => void;
  save: () => void;
  saving: boolean;
}

/** A skill's files on disk, with its drafts laid over them. */
export function useWorkspace(folder: string, drafts: Drafts, shownPath: string | undefined): Workspace {
  const unsaved = useSyncExternalStore(drafts.subscribe, drafts.all);
  const paths = [...new Set([...unsaved.map(({ path }) => path), ...(shownPath ? [shownPath] : [])])].sort();
  const onDisk = useQuery(
    trpc.skills.read.queryOptions(
      { folder, paths },
      { refetchInterval: POLL_MS, placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );

  const saving = useMutation({
    async mutationFn() {
      for (const draft of drafts.all()) {
        const base = await api.skills.save.mutate({ folder, draft });
        await onDisk.refetch();
        // Whatever was typed meanwhile is a draft of the file just saved.
        const text = drafts.get(draft.path)?.text ?? draft.text;
        drafts.set(draft.path, text === draft.text ? undefined : { text, base });
      }
    },
  });

  const files = (onDisk.data ?? []).map((disk) => {
    const draft = unsaved.find(({ path }) => path === disk.path);
    const conflicted = draft !== undefined && draft.base !== disk.digest && !saving.isPending;
    return {
      path: disk.path,
      text: draft?.text ?? disk.text,
      disk,
      unsaved: draft !== undefined,
      conflicted,
    };
  });

  return {
    files,
    definitions: files
      .filter((file) => file.disk.isDefinition && (file.unsaved || file.disk.digest !== null))
      .map(({ path, text }) => ({ name: path, text })),
    error: onDisk.error,
    edit(path, text) {
      const disk = files.find((file) => file.path === path)?.disk;
      const { base } = drafts.get(path) ?? { base: disk?.digest ?? null };
      const isUnchanged = (disk?.text ?? '') === text && !saving.isPending;
      drafts.set(path, isUnchanged ? undefined : { text, base });
    },
    save: () => !saving.isPending && saving.mutate(),
    saving: saving.isPending,
  };
}
