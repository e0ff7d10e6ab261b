import { router } from './trpc.ts';

export const skillsRouter = router({});
