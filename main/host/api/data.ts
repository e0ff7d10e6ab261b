import { z } from 'zod';
import {
  backupsFolder,
  cancelRestore,
  createBackup,
  listBackups,
  refuseOnSharedDatabase,
  stagedRestore,
  stageRestore,
} from '../backups.ts';
import { diagnostics } from '../diagnostics.ts';
import { deleteExpiredTasks, retentionDays, retentionSchema } from '../retention.ts';
import { procedure, router } from './trpc.ts';

export const dataRouter = router({
  retention: procedure.query(({ ctx: { host } }) => retentionDays(host).get()),

  setRetention: procedure
    .input(z.object({ days: retentionSchema }))
    .mutation(async ({ ctx: { host }, input }) => {
      await retentionDays(host).set(input.days);
      return { deleted: await deleteExpiredTasks(host) };
    }),

  backups: procedure.query(async ({ ctx: { host } }) => ({
    folder: backupsFolder(host.home),
    backups: await listBackups(host.home),
    staged: await stagedRestore(host.home),
  })),

  backUp: procedure
    .input(z.object({ folder: z.string().min(1).optional(), passphrase: z.string().optional() }))
    .mutation(({ ctx: { host }, input }) => createBackup(host, input)),

  restore: procedure.input(z.object({ path: z.string().min(1) })).mutation(({ ctx: { host }, input }) => {
    refuseOnSharedDatabase(host);
    return stageRestore(host.home, input.path);
  }),

  cancelRestore: procedure.mutation(({ ctx: { host } }) => cancelRestore(host.home)),

  diagnostics: procedure.query(({ ctx: { host } }) => diagnostics(host)),
});
