import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { packageManager } from '../../code/project-process.ts';
import { commandLine, type Project } from '../../code/project.ts';
import { summarize } from '../agent-summary.ts';
import { addProject, withProject } from '../code/import.ts';
import { projectOf } from '../code/projects.ts';
import { secretNames, writeSecret } from '../code/secrets.ts';
import { sourceName } from '../uploads.ts';
import { agentProcedure, procedure, router } from './trpc.ts';

const MAX_SECRET_CHARS = 32_000;

const variableName = z
  .string()
  .trim()
  .regex(/^[A-Za-z_]\w{0,199}$/, 'Use letters, digits and underscores, and do not begin with a digit');
const variableValue = z
  .string()
  .max(MAX_SECRET_CHARS)
  .refine((value) => !value.includes('\0'), 'A variable cannot hold a NUL character');

function describe(project: Project): Project & { command: string; manager: string } {
  return { ...project, command: commandLine(project), manager: packageManager(project) };
}

export const codeRouter = router({
  /** Where and how a program registers over `BinduService`. */
  invitation: procedure.query(({ ctx: { host } }) => host.code.guests.invite()),

  /** The project that a drop holds, if it is one. Nothing is run or kept. */
  preview: procedure.input(z.object({ source: sourceName })).query(async ({ ctx: { host }, input }) => {
    const source = host.uploads.sourceOf(input.source);
    return (await withProject(source, (project, inPlace) => ({ ...describe(project), inPlace }))) ?? null;
  }),

  add: procedure
    .input(z.object({ source: sourceName, allowCode: z.boolean() }))
    .mutation(async ({ ctx: { host }, input }) => {
      const agent = await addProject(host, host.uploads.sourceOf(input.source), input.allowCode);
      host.uploads.forget(input.source);
      if (agent) return summarize(agent);
      throw new SkepError(
        'no-project',
        'That is no project. Choose a folder with a start script or an entry file.',
      );
    }),

  project: agentProcedure.query(async ({ ctx: { host, agent } }) => ({
    ...describe(await projectOf(agent)),
    secrets: secretNames(agent),
    installing: host.code.projects.isInstalling(agent),
  })),

  install: agentProcedure.mutation(({ ctx: { host, agent } }) => host.code.projects.install(agent)),

  /** Without a value, deletes it. A running project restarts, as it reads its environment only once. */
  setSecret: agentProcedure
    .input(z.object({ name: variableName, value: variableValue.optional() }))
    .mutation(async ({ ctx: { agent }, input }) => {
      await projectOf(agent);
      await writeSecret(agent, input.name, input.value);
      // The secret is stored either way, and a start that fails says why on the agent's card.
      await agent.restart().catch(() => undefined);
    }),
});
