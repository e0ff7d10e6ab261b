import { InvalidArgumentError, type Command } from 'commander';
import { columns, jsonOption, print, type JsonOption } from '../output.ts';
import { runningHost } from '../running-host.ts';

type Changes = Record<string, unknown>;

/** A value is JSON if it reads as JSON, and otherwise text. An empty one brings the default back. */
function withChange(change: string, earlier: Changes = {}): Changes {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(change) ?? [];
  if (!name) throw new InvalidArgumentError('Write SETTING=VALUE, such as maxQueued=50000.');
  try {
    return { ...earlier, [name]: JSON.parse(value || 'null') as unknown };
  } catch {
    return { ...earlier, [name]: value };
  }
}

export function addSettingsCommand(program: Command): void {
  program
    .command('settings')
    .description("show an agent's settings, or change them for good; it restarts if it has to")
    .argument('<name>', "the agent's name")
    .argument('[setting=value...]', 'text or JSON; an empty value brings the default back', withChange)
    .addOption(jsonOption())
    .action(async (id: string, changes: Changes | [], options: JsonOption) => {
      const { agents } = (await runningHost()).api;
      const { settings } = await (Array.isArray(changes)
        ? agents.get.query({ id })
        : agents.update.mutate({ id, settings: changes }));
      const rows = Object.entries(settings).map(([name, value]) => [name, JSON.stringify(value)]);
      print(options, settings, () => columns(['setting', 'value'], rows));
    });
}
