import type { Command } from 'commander';

export function addOpenCommand(program: Command): void {
  program
    .command('open', { isDefault: true })
    .description('open the desktop app, or serve the panel to a browser where it cannot run')
    // As the default command, this one also receives any mistyped command's name.
    .allowExcessArguments()
    .action(async (_flags, { args: [unknown] }: Command) => {
      if (unknown !== undefined) program.error(`unknown command '${unknown}'`);
      const { openApp } = await import('../open-app.ts');
      await openApp();
    });
}
