import type { Command } from 'commander';
import { messageOf, SkepError } from '../../base/errors.ts';
import type { Check } from '../../host/doctor.ts';
import { dataFolder } from '../../host/home.ts';
import { columns, jsonOption, oneLine, print, type JsonOption } from '../output.ts';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the keychain, model, Python, Bindu and ports')
    .option('--install-bindu', "first install Bindu's Python core into the data folder")
    .addOption(jsonOption())
    .action(async (flags: JsonOption & { installBindu?: boolean }) => {
      const home = dataFolder();
      if (flags.installBindu) {
        const { installBindu } = await import('../../bindu/install.ts');
        await installBindu(home, ({ line }) => line && console.error(oneLine(line)));
      }
      const checks = await runChecks(home);
      print(flags, checks, () =>
        columns(
          ['check', 'status', 'detail'],
          checks.map(({ name, status, detail }) => [name, status, detail]),
        ),
      );
      const failed = checks.find(({ status }) => status === 'fail');
      if (failed) throw new SkepError('check-failed', `The ${failed.name} check failed. ${failed.detail}`);
    });
}

/** Asks the running host, or opens the data folder without starting any agent. */
async function runChecks(home: string): Promise<Check[]> {
  const { findRunningHost } = await import('../../host/discovery.ts');
  const address = await findRunningHost(home);
  if (address) return (await import('../../host/client.ts')).connectToHost(address).bindu.diagnose.query();

  const [{ Host }, { openStorage }, { diagnose }] = await Promise.all([
    import('../../host/host.ts'),
    import('../../host/storage.ts'),
    import('../../host/doctor.ts'),
  ]);
  try {
    const options = { home, env: process.env };
    await using host = await Host.open(options, await openStorage(options));
    return await diagnose(host);
  } catch (error) {
    return [{ name: 'data folder', status: 'fail', detail: messageOf(error) }];
  }
}
