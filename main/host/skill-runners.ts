import { echoRunner } from '../runners/echo.ts';
import { chooseSkill } from '../runners/prompt-choice.ts';
import type { RunnerName, Skill } from '../skills/skill.ts';
import type { Runner } from '../tasks/runner.ts';
import type { AgentFeature } from './agent-feature.ts';
import type { HostedAgent } from './hosted-agent.ts';
import { findPeer } from './peers.ts';

const RUNNERS: Record<RunnerName, (agent: HostedAgent, skill: Skill) => Runner | Promise<Runner>> = {
  echo: () => echoRunner,
  async quiz({ host, settings }, skill) {
    const { createQuizRunner } = await import('../runners/quiz.ts');
    return createQuizRunner({ skill: () => skill, model: () => host.models.resolve(settings.model) });
  },
  async prompt({ host, settings }, skill) {
    const { createPromptRunner } = await import('../runners/prompt.ts');
    const { models, mcpServers } = host;
    return createPromptRunner({
      skill: () => skill,
      settings: () => settings.model,
      models,
      mcpServers,
      peer: (id) => findPeer(host, id),
    });
  },
};

/** Each task runs on the skill that suits it, as that skill is at the moment. */
export const skillRunners: AgentFeature = (agent) => ({
  runner: {
    async run(input, context) {
      const { host, settings } = agent;
      const skill = await chooseSkill(
        agent.skills.usable,
        input,
        () => host.models.resolve(settings.model),
        context,
      );
      const runner = await RUNNERS[settings.runner ?? skill.runner](agent, skill);
      return runner.run(input, context);
    },
  },
});
