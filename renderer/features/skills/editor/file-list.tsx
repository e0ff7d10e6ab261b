import { Button, NavLink, Stack, Text, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { IconFilePlus, IconPointFilled, IconTrash } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../../api/client.ts';
import { ErrorNote, IconButton, confirmDanger } from '../../../kit/index.ts';
import classes from '../skills.module.css';
import { POLL_MS, type OpenFile } from './use-workspace.ts';

interface FileListProps {
  folder: string;
  openFiles: OpenFile[];
  current: OpenFile | undefined;
  /** Without a path, shows the skill's main file. */
  onShow: (path?: string) => void;
}

function NewFileForm({ folder, onShow }: Pick<FileListProps, 'folder' | 'onShow'>): ReactNode {
  const { t } = useTranslation('skills');
  const [path, setPath] = useState('');
  const creating = useMutation(
    trpc.skills.save.mutationOptions({
      meta: { inline: true },
      onSuccess(_, { draft }) {
        modals.closeAll();
        onShow(draft.path);
      },
    }),
  );
  const taken = creating.error?.data?.reason === 'changed-outside';
  return (
    <Stack
      component="form"
      onSubmit={(event) => {
        event.preventDefault();
        creating.mutate({ folder, draft: { path: path.trim().replaceAll('\\', '/'), text: '', base: null } });
      }}
    >
      <TextInput
        data-autofocus
        required
        label={t('name')}
        placeholder="references/notes.md"
        value={path}
        onChange={({ target }) => setPath(target.value)}
      />
      <ErrorNote error={taken ? t('files.taken') : creating.error} />
      <Button type="submit" ml="auto" loading={creating.isPending}>
        {t('new.create')}
      </Button>
    </Stack>
  );
}

export function FileList({ folder, openFiles, current, onShow }: FileListProps): ReactNode {
  const { t } = useTranslation('skills');
  const { data } = useQuery(trpc.skills.files.queryOptions({ folder }, { refetchInterval: 3 * POLL_MS }));
  const deleting = useMutation(trpc.skills.deleteFile.mutationOptions({ onSuccess: () => onShow() }));
  const unsaved = openFiles.filter((file) => file.unsaved).map(({ path }) => path);
  const definitions = openFiles
    .filter(({ disk }) => disk.isDefinition && disk.digest)
    .map(({ path }) => path);
  const paths = new Set([...definitions, ...(data?.files.map(({ path }) => path) ?? []), ...unsaved]);
  const base = current?.disk.digest;

  return (
    <nav className={`${classes.column} ${classes.files}`} aria-label={t('files.title')}>
      <div className={classes.bar}>
        <Text size="xs" c="dimmed" fw={550} flex={1}>
          {t('files.title')}
        </Text>
        <IconButton
          size="sm"
          icon={IconFilePlus}
          label={t('files.new')}
          onClick={() =>
            modals.open({ title: t('files.new'), children: <NewFileForm folder={folder} onShow={onShow} /> })
          }
        />
        {base && !current.unsaved && definitions.join() !== current.path && (
          <IconButton
            size="sm"
            icon={IconTrash}
            label={t('files.delete', { path: current.path })}
            onClick={() =>
              confirmDanger({
                title: t('files.delete', { path: current.path }),
                body: t('files.deleteBody'),
                action: t('delete'),
                onConfirm: () => deleting.mutate({ folder, path: current.path, base }),
              })
            }
          />
        )}
      </div>
      <div className={classes.scroll}>
        {[...paths].map((path) => (
          <NavLink
            key={path}
            component="button"
            color="gray"
            py={4}
            title={path}
            label={
              <Text size="xs" truncate="start" ta="left">
                <bdi>{path}</bdi>
              </Text>
            }
            active={path === current?.path}
            aria-current={path === current?.path}
            rightSection={
              unsaved.includes(path) && (
                <IconPointFilled
                  size={14}
                  color="var(--mantine-color-honey-text)"
                  role="img"
                  aria-label={t('unsaved')}
                />
              )
            }
            onClick={() => onShow(path)}
          />
        ))}
        {data?.truncated && (
          <Text size="xs" c="dimmed" p="sm">
            {t('files.truncated', { count: data.files.length })}
          </Text>
        )}
      </div>
    </nav>
  );
}
