import { forgetDrafts } from '../kit/index.ts';
import { closeDraftsExcept } from '../features/skills/editor/drafts.ts';
import { api } from './client.ts';

const OF_FOLDER = /^skill\.(.+)/s;
const OF_TASK = /^(?:answer|quiz|question)\.(\d+)\b/;
const OF_AGENT = /\.([\da-f]{8}-[\da-f-]{27})$/;

function isTaskGone(key: number): Promise<boolean> {
  return api.tasks.get.query({ key }).then(
    () => false,
    (error: { data?: { reason?: string } }) => error.data?.reason === 'task-not-found',
  );
}

/** Clears this browser of text that belongs to agents, tasks and skills which the host no longer has. */
export function forgetOrphanedDrafts(): Promise<void> {
  return forgetDrafts(async (keys) => {
    const agents = [...(await api.agents.list.query()), ...(await api.agents.removed.query())];
    const ids = new Set([...agents, ...(await api.remote.list.query())].map(({ id }) => id));
    const folders = new Set(agents.flatMap(({ skills }) => skills.map(({ folder }) => folder)));
    closeDraftsExcept(folders);

    async function isOrphan(key: string): Promise<boolean> {
      const [folder, task, agent] = [OF_FOLDER, OF_TASK, OF_AGENT].map((form) => form.exec(key)?.[1]);
      if (folder) return !folders.has(folder);
      if (task) return isTaskGone(Number(task));
      return agent !== undefined && !ids.has(agent);
    }
    const orphans: string[] = [];
    for (const key of keys) if (await isOrphan(key)) orphans.push(key);
    return orphans;
  });
}
