import { router } from './trpc.ts';

export const dataRouter = router({});
