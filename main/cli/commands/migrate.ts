import { Option, type Command } from 'commander';
import type { Migration } from '../../host/cluster/migration.ts';
import { jsonOption, localTime, print, type JsonOption } from '../output.ts';

export function addMigrateCommand(program: Command): void {
  program
    .command('migrate')
    .description('copy the data folder into an empty PostgreSQL database, for "skep serve --database"')
    .addOption(
      new Option('--to <url>', 'the database, as postgres://user@server/name')
        .env('SKEP_DATABASE')
        .makeOptionMandatory(),
    )
    .addOption(jsonOption())
    .action(async (flags: JsonOption & { to: string }) => {
      const { migrateFolder } = await import('../../host/cluster/migration.ts');
      const { dataFolder } = await import('../../host/home.ts');
      print(flags, await migrateFolder(dataFolder(), flags.to, process.env.SKEP_PASSPHRASE), describe);
    });
}

function describe({ copied, from, at, rows, agents }: Migration): string {
  if (!copied) {
    return `${from} was already copied at ${localTime(at)}, and nothing was changed. For what it has gained since, migrate to an empty database.`;
  }
  const lines = agents.map(({ name, did, shareable }) =>
    shareable
      ? `${name} keeps ${did}`
      : `${name} is a code agent, a queen or on the Python core, so hosts that share a database cannot start it`,
  );
  return [`Copied and checked ${from}. Tasks: ${rows.tasks}.`, ...lines].join('\n');
}
