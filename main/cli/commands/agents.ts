import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { AgentSummary } from '../../host/agent-summary.ts';
import { columns, jsonOption, oneLine, print, type JsonOption } from '../output.ts';
import { runningHost } from '../running-host.ts';

function agentTable(agents: AgentSummary[]): string {
  if (agents.length === 0) return 'There are no agents yet. Add one with "skep add DIR".';
  const rows = agents.map(({ name, state, url, did }) => [name, state, url ?? '-', did]);
  const failures = agents.flatMap(({ name, failure }) => (failure ? [`${name}: ${failure.message}`] : []));
  return [columns(['name', 'state', 'url', 'did'], rows), ...failures].join('\n');
}

export function addAgentCommands(program: Command): void {
  program
    .command('add')
    .description('add the skills or the project in a folder as agents, linked in place')
    .argument('<dir>', 'a skill folder, a folder of skills, a project, a ZIP or a definition file')
    .option('--allow-code', 'accept a project, whose code runs with your rights when it is started')
    .option('--install', "install a project's packages")
    .addOption(jsonOption())
    .action(async (dir: string, options: JsonOption & { allowCode?: boolean; install?: boolean }) => {
      const { api } = await runningHost();
      const { agents, warnings } = await api.agents.addPath.mutate({
        path: resolve(dir),
        allowCode: options.allowCode,
      });
      for (const warning of warnings) console.error(oneLine(warning));
      for (const { id, code } of agents) if (code && options.install) await api.code.install.mutate({ id });
      print(options, agents, agentTable);
    });

  program
    .command('list')
    .description('list the agents')
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const { api } = await runningHost();
      print(options, await api.agents.list.query(), agentTable);
    });

  const actions = [
    ['start', 'start an agent', (agent: AgentSummary) => `${agent.name} is running at ${agent.url}`],
    ['stop', 'stop an agent and close its port', (agent: AgentSummary) => `${agent.name} is stopped.`],
    [
      'remove',
      'remove an agent, keeping its folder, key and history',
      (agent: AgentSummary) => `${agent.name} is removed. Adding its folder again brings it back.`,
    ],
  ] as const;
  for (const [action, description, describe] of actions) {
    program
      .command(action)
      .description(description)
      .argument('<name>', "the agent's name")
      .addOption(jsonOption())
      .action(async (name: string, options: JsonOption) => {
        const { api } = await runningHost();
        print(options, await api.agents[action].mutate({ id: name }), describe);
      });
  }
}
