import { z } from 'zod';
import { messageOf } from '../base/errors.ts';
import { type Setting, setting } from '../storage/settings-store.ts';
import type { Host } from './host.ts';

const HOUR_MS = 3_600_000;

/** How many days a finished task is kept. Null keeps it for ever. */
export const retentionSchema = z.int().min(1).max(36_500).nullable();

export function retentionDays(host: Host): Setting<number | null> {
  return setting(host.database, 'retention-days', retentionSchema.default(null));
}

/** Returns how many tasks went. */
export async function deleteExpiredTasks(host: Host): Promise<number> {
  const days = await retentionDays(host).get();
  if (days === null) return 0;
  const deleted = await host.taskStore.deleteFinishedBefore(Date.now() - days * 24 * HOUR_MS);
  if (deleted > 0) {
    host.log.info(`Deleted ${deleted} tasks that finished more than ${days} days ago.`);
    host.changes.notify('tasks');
  }
  return deleted;
}

/** Now and every hour, until the host closes. */
export function enforceRetention(host: Host): void {
  const sweep = (): void =>
    void deleteExpiredTasks(host).catch((error) =>
      host.log.warn(`Could not delete old tasks: ${messageOf(error)}`),
    );
  sweep();
  host.resources.adopt(setInterval(sweep, HOUR_MS).unref(), clearInterval);
}
