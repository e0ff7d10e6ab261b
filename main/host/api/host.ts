import { VERSION } from '../../base/package-path.ts';
import { procedure, router } from './trpc.ts';

export const hostRouter = router({
  info: procedure.query(({ ctx: { host } }) => ({
    version: VERSION,
    home: host.home,
    node: process.versions.node,
    platform: process.platform,
  })),
  changes: procedure.subscription(({ ctx: { host }, signal }) => host.changes.batches(signal)),
});
