import { router } from './trpc.ts';

export const negotiationRouter = router({});
