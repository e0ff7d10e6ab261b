import { z } from 'zod';
import { SkepError } from '../../base/errors.ts';
import { packagePath } from '../../base/package-path.ts';
import { importSkills } from '../../skills/import.ts';
import type { SkillFolder } from '../../storage/agent-store.ts';
import { addPath, addSkills } from '../add-path.ts';
import { needsRestart } from '../agent-settings.ts';
import { unusableSkill } from '../agent-skills.ts';
import { summarize, type AgentSummary } from '../agent-summary.ts';
import { agentProcedure, procedure, router } from './trpc.ts';

const MINUTE_MS = 60_000;
const RANGES = {
  hour: { spanMs: 60 * MINUTE_MS, stepMs: MINUTE_MS },
  day: { spanMs: 24 * 60 * MINUTE_MS, stepMs: 10 * MINUTE_MS },
  week: { spanMs: 7 * 24 * 60 * MINUTE_MS, stepMs: 60 * MINUTE_MS },
};

const name = z.string().trim().min(1).max(100);
const skills = z.array(z.object({ folder: z.string().min(1), linked: z.boolean() })).min(1);

export const agentsRouter = router({
  list: procedure.query(({ ctx: { host } }) => host.agents.all().map(summarize)),
  removed: procedure.query(({ ctx: { host } }) => host.agents.removed().map(summarize)),
  get: agentProcedure.query(({ ctx: { agent } }) => summarize(agent)),

  heartbeats: agentProcedure
    .input(z.object({ range: z.enum(['hour', 'day', 'week']) }))
    .query(async ({ ctx: { host, agent }, input }) => {
      const { spanMs, stepMs } = RANGES[input.range];
      const history = await host.vitals.read(agent.id, Date.now() - spanMs, stepMs);
      return { recent: agent.heartbeat.recent, history, thisMinute: agent.heartbeat.vitals, stepMs };
    }),

  add: procedure
    .input(
      z.object({ name: name.optional(), skills, settings: z.record(z.string(), z.unknown()).optional() }),
    )
    .mutation(async ({ ctx: { host }, input }) => summarize(await host.agents.add(input))),

  addPath: procedure
    .input(z.object({ path: z.string().min(1), allowCode: z.boolean().optional() }))
    .mutation(async ({ ctx: { host }, input }) => {
      const { agents, warnings } = await addPath(host, input.path, input.allowCode);
      return { agents: agents.map(summarize), warnings };
    }),

  /** A copy, so that the owner can edit it. */
  addBundled: procedure
    .input(z.object({ skill: z.enum(['quiz-generation', 'echo']) }))
    .mutation(async ({ ctx: { host }, input }) =>
      (await addSkills(host, packagePath('skills', input.skill), { link: false })).agents.map(summarize),
    ),

  duplicate: agentProcedure.mutation(async ({ ctx: { host, agent } }) => {
    if (agent.record.code)
      throw new SkepError(
        'code-agent',
        'A code agent cannot be duplicated. Copy its project, and add the copy.',
      );
    const { port, ...settings } = agent.record.settings;
    const copy = async (source: SkillFolder): Promise<SkillFolder> => {
      if (source.linked) return source;
      const [report = { path: source.folder, problems: [] }] = await importSkills(
        source.folder,
        host.skillsFolder,
      );
      if (!report.skill) throw unusableSkill(report);
      return { folder: report.path, linked: false };
    };
    const sources = await Promise.all(agent.record.skills.map(copy));
    return summarize(await host.agents.add({ name: agent.record.name, skills: sources, settings }));
  }),

  /** Changes only the settings named; `null` brings a default back. A running agent restarts if it has to. */
  update: agentProcedure
    .input(z.object({ settings: z.record(z.string(), z.unknown()) }))
    .mutation(async ({ ctx: { agent }, input }) => {
      const before = agent.settings;
      await agent.configure(input.settings);
      if (needsRestart(before, agent.settings)) await agent.restart();
      return summarize(agent);
    }),

  rename: agentProcedure.input(z.object({ name })).mutation(async ({ ctx: { host, agent }, input }) => {
    await host.agents.rename(agent, input.name);
    return summarize(agent);
  }),

  setSkills: agentProcedure.input(z.object({ skills })).mutation(async ({ ctx: { host, agent }, input }) => {
    await host.agents.setSkills(agent, input.skills);
    return summarize(agent);
  }),

  start: lifecycle('start'),
  stop: lifecycle('stop'),
  remove: lifecycle('remove'),
  restore: lifecycle('restore'),
  purge: lifecycle('purge'),
});

function lifecycle(
  action: 'start' | 'stop' | 'remove' | 'restore' | 'purge',
): ReturnType<typeof agentProcedure.mutation<AgentSummary>> {
  return agentProcedure.mutation(async ({ ctx: { host, agent } }) => {
    await host.agents[action](agent);
    return summarize(agent);
  });
}
