import type { Command } from 'commander';
import { columns, jsonOption, print, type JsonOption } from '../output.ts';
import { runningHost } from '../running-host.ts';

export function addColonyCommand(program: Command): void {
  const colony = program.command('colony').description("show the colony's bees and its token");
  colony
    .command('list', { isDefault: true })
    .description('list the join URLs and the bees')
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const { api } = await runningHost();
      const { urls, members, waiting } = await api.colony.status.query();
      print(options, { urls, members, waiting }, () => {
        if (urls.length === 0)
          return 'The colony is off. Turn it on in the panel, or serve with --colony-port.';
        const rows = members.map(({ name, online, working, slots, completed, capabilities }) => [
          name,
          online ? 'online' : 'offline',
          `${working.length}/${slots}`,
          String(completed),
          capabilities.join(', '),
        ]);
        const bees =
          rows.length > 0
            ? columns(['bee', 'state', 'load', 'done', 'capabilities'], rows)
            : 'No bee has joined.';
        return `Bees join at ${urls.join(' or ')}\n${bees}`;
      });
    });
  colony
    .command('token')
    .description('print the token that bees join with')
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const { api } = await runningHost();
      print(options, { token: await api.colony.token.mutate() }, ({ token }) => token);
    });
}
