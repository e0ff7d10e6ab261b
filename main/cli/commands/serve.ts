import { Option, type Command } from 'commander';
import { httpsOrigin, portNumber, wholeNumber } from '../options.ts';
import { jsonOption } from '../output.ts';
import type { ServeFlags } from '../run-host.ts';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('run the host, adding and starting the skills in each folder')
    .argument('[dirs...]', 'skill folders; the same folder is the same agent next time')
    .addOption(
      new Option('--auth <mode>', 'whether requests must be signed, for this run').choices([
        'signed',
        'open',
      ]),
    )
    .addOption(
      new Option('--core <core>', 'what serves the agents, for this run').choices(['builtin', 'bindu']),
    )
    .option('--port <n>', "the first agent's port; the others follow; 0 picks free ones", portNumber)
    .option('--panel-port <n>', "the panel's port", portNumber)
    .option(
      '--colony-port <n>',
      'turn the colony on for this run, with bees joining on this port',
      portNumber,
    )
    .option('--colony-host <address>', 'where the colony listens; 0.0.0.0 admits other machines')
    .option('--max-concurrent <n>', 'tasks at once for each agent, for this run', wholeNumber(1, 100_000))
    .option('--allow-code', 'let a folder be a project, whose code then runs with your rights')
    .option('--listen <address>', 'the address that agents listen on, for this run')
    .option('--panel-origin <url>', 'where a TLS proxy on this machine serves the panel', httpsOrigin)
    .addOption(
      new Option('--database <url>', 'keep everything in PostgreSQL, shared with other hosts').env(
        'SKEP_DATABASE',
      ),
    )
    .option(
      '--slots <n>',
      "with --database: how many of an agent's tasks this host runs at once",
      wholeNumber(1, 100_000),
    )
    .option(
      '--drain-seconds <n>',
      'with --database: how long SIGTERM waits for work under way (default: 60)',
      wholeNumber(0, 86_400),
    )
    .addOption(jsonOption())
    .addOption(new Option('--lifeline', 'exit when standard input closes').hideHelp())
    .action(async (folders: string[], flags: ServeFlags) => {
      const { runHost } = await import('../run-host.ts');
      await runHost(folders, flags);
    });
}
