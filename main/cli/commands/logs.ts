import { setTimeout as sleep } from 'node:timers/promises';
import { Option, type Command } from 'commander';
import { LOG_LEVELS, type LogLevel } from '../../base/log.ts';
import { wholeNumber } from '../options.ts';
import { jsonOption, logLine, print, type JsonOption } from '../output.ts';
import { runningHost } from '../running-host.ts';

const FOLLOW_MS = 300;

interface Options extends JsonOption {
  level?: LogLevel;
  limit: number;
  follow?: boolean;
}

export function addLogsCommand(program: Command): void {
  program
    .command('logs')
    .description("print an agent's log")
    .argument('[name]', "the agent's name; without it, every agent's and the host's")
    .addOption(new Option('--level <level>', 'the least severe level to show').choices(LOG_LEVELS))
    .option('--limit <n>', 'how many of the latest lines', wholeNumber(1, 50_000), 200)
    .option('-f, --follow', 'go on printing new lines')
    .addOption(jsonOption())
    .action(async (name: string | undefined, { level, limit, follow, ...options }: Options) => {
      const { api } = await runningHost();
      const source = name === undefined ? undefined : (await api.agents.get.query({ id: name })).id;
      let after: number | undefined;
      do {
        const lines = await api.logs.list.query({
          source,
          level,
          after,
          limit: after === undefined ? limit : 5_000,
        });
        if (lines.length > 0 || !follow) print(options, lines, () => lines.map(logLine).join('\n'));
        after = lines.at(-1)?.id ?? after ?? 0;
      } while (follow && process.stdout.writable && (await sleep(FOLLOW_MS, true)));
    });
}
