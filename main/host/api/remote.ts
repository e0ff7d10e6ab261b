import { router } from './trpc.ts';

export const remoteRouter = router({});
