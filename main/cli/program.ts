import { Command } from 'commander';
import { codeOf, messageOf } from '../base/errors.ts';
import { VERSION } from '../base/package-path.ts';
import { addAgentCommands } from './commands/agents.ts';
import { addCallersCommand } from './commands/callers.ts';
import { addCheckCommand } from './commands/check.ts';
import { addColonyCommand } from './commands/colony.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addIdentityCommand } from './commands/identity.ts';
import { addLogsCommand } from './commands/logs.ts';
import { addMigrateCommand } from './commands/migrate.ts';
import { addNegotiateCommand } from './commands/negotiate.ts';
import { addOpenCommand } from './commands/open.ts';
import { addPaymentCommands } from './commands/payments.ts';
import { addQuizCommand } from './commands/quiz.ts';
import { addRemotesCommand } from './commands/remotes.ts';
import { addSendCommand } from './commands/send.ts';
import { addServeCommand } from './commands/serve.ts';
import { addSettingsCommand } from './commands/settings.ts';
import { addTasksCommand } from './commands/tasks.ts';
import { oneLine } from './output.ts';

/** Each only declares its command. What a command needs, it imports when it runs, so that all start quickly. */
const COMMANDS = [
  addOpenCommand,
  addServeCommand,
  addAgentCommands,
  addSettingsCommand,
  addSendCommand,
  addRemotesCommand,
  addTasksCommand,
  addLogsCommand,
  addQuizCommand,
  addCheckCommand,
  addNegotiateCommand,
  addPaymentCommands,
  addColonyCommand,
  addCallersCommand,
  addIdentityCommand,
  addMigrateCommand,
  addDoctorCommand,
];

export function createProgram(): Command {
  const program = new Command('skep')
    .description('Hosts local AI agents. With no command, opens the app.')
    .version(VERSION)
    .configureOutput({ outputError: (text) => fail(`${text.replace(/^error: /, '')} (See --help.)`) });
  for (const addCommand of COMMANDS) addCommand(program);
  return program;
}

export async function main(argv: string[]): Promise<void> {
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', (error) => (codeOf(error) === 'EPIPE' ? undefined : fail(messageOf(error))));
  await createProgram()
    .parseAsync(argv)
    .catch((error) => fail(messageOf(error)));
}

function fail(message: string): void {
  console.error(`skep: ${oneLine(message)}`);
  process.exitCode = 1;
}
