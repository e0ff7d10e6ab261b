import { forgetDrafts } from '../kit/index.ts';
import { closeDraftsExcept } from '../features/skills/editor/drafts.ts';
import { api } from './client.ts';

const OF_FOLDER = /^skill\.(.+)/s;
const OF_TASK = /^(?:answer|quiz|question)\.(\d+)\b/;
const OF_AGENT_OR_ROUND = /\.([\da-f]{8}-[\da-f-]{27})$/;
/** A quiz that names no owner is shown only as the result of a payment. */
const OF_LEDGER = /^(?:quiz|question)\.\./;

function isTaskGone(key: number): Promise<boolean> {
  return api.tasks.get.query({ key }).then(
    () => false,
    (error: { data?: { reason?: string } }) => error.data?.reason === 'task-not-found',
  );
}

/** Clears this browser of text that belongs to agents, tasks, skills and bids which the host no longer has. */
export function forgetOrphanedDrafts(): Promise<void> {
  return forgetDrafts(async (keys) => {
    const agents = [...(await api.agents.list.query()), ...(await api.agents.removed.query())];
    const ids = new Set([...agents, ...(await api.remote.list.query())].map(({ id }) => id));
    // The panel has no way back to an earlier round.
    const roundId = await api.negotiation.latest.query();
    const folders = new Set(agents.flatMap(({ skills }) => skills.map(({ folder }) => folder)));
    closeDraftsExcept(folders);

    async function isOrphan(key: string): Promise<boolean> {
      const [folder, task, id] = [OF_FOLDER, OF_TASK, OF_AGENT_OR_ROUND].map((form) => form.exec(key)?.[1]);
      if (folder) return !folders.has(folder);
      if (task) return isTaskGone(Number(task));
      if (id) return !ids.has(id) && id !== roundId;
      return OF_LEDGER.test(key) && (await api.payments.totals.query()).spending.length === 0;
    }
    const orphans: string[] = [];
    for (const key of keys) if (await isOrphan(key)) orphans.push(key);
    return orphans;
  });
}
