import { diagnose } from '../doctor.ts';
import { procedure, router } from './trpc.ts';

export const binduRouter = router({
  status: procedure.query(({ ctx: { host } }) => host.bindu.status()),
  /** Resolves when the install has ended. Meanwhile `status` shows its progress. */
  install: procedure.mutation(({ ctx: { host } }) => host.bindu.install()),
  diagnose: procedure.query(({ ctx: { host } }) => diagnose(host)),
});
