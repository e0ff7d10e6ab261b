import { Option, type Command } from 'commander';
import { TASK_STATES, type TaskState } from '../../tasks/task.ts';
import { wholeNumber } from '../options.ts';
import { columns, jsonOption, localTime, print, type JsonOption } from '../output.ts';
import { runningHost } from '../running-host.ts';

interface Options extends JsonOption {
  state?: TaskState;
  search?: string;
  limit: number;
}

export function addTasksCommand(program: Command): void {
  program
    .command('tasks')
    .description('list tasks, newest first')
    .argument('[name]', "only this agent's")
    .addOption(new Option('--state <state>', 'only those in this state').choices(TASK_STATES))
    .option('--search <words>', 'only those whose input or result has these words')
    .option('--limit <n>', 'how many', wholeNumber(1, 10_000), 50)
    .addOption(jsonOption())
    .action(async (agentId: string | undefined, { state, search, limit, ...options }: Options) => {
      const { api } = await runningHost();
      const { tasks } = await api.tasks.list.query({ agentId, search, limit, states: state && [state] });
      print(options, tasks, () => {
        if (tasks.length === 0) return 'No tasks.';
        const rows = tasks.map((task) => [
          localTime(task.createdAt),
          task.agent,
          task.state,
          task.id,
          task.preview.slice(0, 48),
        ]);
        return columns(['started', 'agent', 'state', 'id', 'input'], rows);
      });
    });
}
