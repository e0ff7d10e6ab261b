import { agentsRouter } from './agents.ts';
import { binduRouter } from './bindu.ts';
import { codeRouter } from './code.ts';
import { colonyRouter } from './colony.ts';
import { dataRouter } from './data.ts';
import { hostRouter } from './host.ts';
import { identityRouter } from './identity.ts';
import { logsRouter } from './logs.ts';
import { modelsRouter } from './models.ts';
import { negotiationRouter } from './negotiation.ts';
import { paymentsRouter } from './payments.ts';
import { quizRouter } from './quiz.ts';
import { remoteRouter } from './remote.ts';
import { skillsRouter } from './skills.ts';
import { tasksRouter } from './tasks.ts';
import { router } from './trpc.ts';

export const appRouter = router({
  agents: agentsRouter,
  bindu: binduRouter,
  code: codeRouter,
  colony: colonyRouter,
  data: dataRouter,
  host: hostRouter,
  identity: identityRouter,
  logs: logsRouter,
  models: modelsRouter,
  negotiation: negotiationRouter,
  payments: paymentsRouter,
  quiz: quizRouter,
  remote: remoteRouter,
  skills: skillsRouter,
  tasks: tasksRouter,
});

export type AppRouter = typeof appRouter;
