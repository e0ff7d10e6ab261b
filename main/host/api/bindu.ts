import { router } from './trpc.ts';

export const binduRouter = router({});
