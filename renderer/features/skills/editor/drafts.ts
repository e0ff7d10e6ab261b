import { del, get, set } from 'idb-keyval';
import type { SkillDraft } from '../../../../main/storage/skill-store.ts';
import { api } from '../../../api/client.ts';

const SYNC_MS = 250;

type Content = Omit<SkillDraft, 'path'>;
/** Changes that the host has not taken yet. The browser holds them meanwhile, in case the page reloads. */
type Unsent = [path: string, content?: Content][];

const unsentKey = (folder: string): string => `skill.${folder}`;

/** A folder's unsaved text. It changes at once here, and follows to the host, which keeps it over a restart. */
export class Drafts {
  readonly #folder: string;
  readonly #listeners = new Set<() => void>();
  readonly #unsent = new Set<string>();
  /** Changed since the host was last up to date. */
  readonly #held = new Map<string, Content | undefined>();
  #drafts: SkillDraft[];
  #syncing = false;

  constructor(folder: string, drafts: SkillDraft[]) {
    this.#folder = folder;
    this.#drafts = drafts;
  }

  readonly all = (): SkillDraft[] => this.#drafts;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  get(path: string): SkillDraft | undefined {
    return this.#drafts.find((draft) => draft.path === path);
  }

  /** Without `content`, forgets the draft. */
  set(path: string, content?: Content): void {
    const others = this.#drafts.filter((draft) => draft.path !== path);
    this.#drafts = content ? [...others, { ...content, path }] : others;
    this.#unsent.add(path);
    void set(unsentKey(this.#folder), [...this.#held.set(path, content)] satisfies Unsent);
    for (const listener of this.#listeners) listener();
    if (!this.#syncing) void this.#sync();
  }

  /** Sends the latest text of each changed file, and keeps trying while the host is away. */
  async #sync(): Promise<void> {
    this.#syncing = true;
    for (const path of this.#unsent) {
      this.#unsent.delete(path);
      await api.skills.keepDraft
        .mutate({ folder: this.#folder, path, draft: this.get(path) })
        // An error with `data` is the host's answer, which asking again would not change.
        .catch((error: { data?: unknown }) => error.data ?? this.#unsent.add(path));
      await new Promise((resolve) => setTimeout(resolve, SYNC_MS));
    }
    this.#syncing = false;
    this.#held.clear();
    await del(unsentKey(this.#folder));
  }
}

const opened = new Map<string, Drafts>();

/** One for each folder for as long as the page lives, so that leaving the editor loses nothing. */
export async function openDrafts(folder: string): Promise<Drafts> {
  const [stored, unsent = []] = opened.has(folder)
    ? [[]]
    : await Promise.all([api.skills.drafts.query({ folder }), get<Unsent>(unsentKey(folder))]);
  const drafts = opened.get(folder) ?? new Drafts(folder, stored);
  opened.set(folder, drafts);
  for (const [path, content] of unsent) drafts.set(path, content);
  return drafts;
}

/** A new skill may get a deleted one's folder, and must not get its unsaved text too. */
export function closeDraftsExcept(folders: Set<string>): void {
  for (const folder of opened.keys()) if (!folders.has(folder)) opened.delete(folder);
}
