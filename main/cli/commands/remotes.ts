import { buffer } from 'node:stream/consumers';
import { Option, type Command } from 'commander';
import { decodeText } from '../../base/text.ts';
import type { Remote } from '../../host/remotes.ts';
import { columns, jsonOption, print, type JsonOption } from '../output.ts';
import { runningHost } from '../running-host.ts';

interface AddOptions extends JsonOption {
  secretStdin?: boolean;
  tokenStdin?: boolean;
  tokenUrl?: string;
}

function describe({ name, dialect, publicKey, problems }: Remote): string {
  const key = publicKey ? `Its key ${publicKey} is pinned.` : 'It has no key to pin.';
  return [
    `Added ${name}, which speaks ${dialect === 'bindu' ? "Bindu's dialect" : `A2A ${dialect}`}. ${key}`,
    ...problems,
  ].join('\n');
}

export function addRemotesCommand(program: Command): void {
  const remotes = program
    .command('remotes')
    .description('keep the keys and credentials of agents that run elsewhere');
  remotes
    .command('add')
    .description("read an agent's card and pin its key")
    .argument('<url>')
    .option('--secret-stdin', 'read from stdin the client secret that its owner issued for your DID')
    .addOption(new Option('--token-stdin', 'read a plain bearer token from stdin').conflicts('secretStdin'))
    .option('--token-url <url>', 'where the secret buys tokens, if the card does not say')
    .addOption(jsonOption())
    .action(async (url: string, { secretStdin, tokenStdin, tokenUrl, ...options }: AddOptions) => {
      const { api } = await runningHost();
      const given = secretStdin || tokenStdin ? decodeText(await buffer(process.stdin)) : '';
      const credentials = secretStdin
        ? { clientSecret: given, tokenUrl }
        : tokenStdin
          ? { token: given }
          : undefined;
      print(options, await api.remote.add.mutate({ url, credentials }), describe);
    });
  remotes
    .command('list')
    .description('list them')
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const { api } = await runningHost();
      print(options, await api.remote.list.query(), (all) => {
        const rows = all.map(({ name, url, dialect, publicKey = '' }) => [name, url, dialect, publicKey]);
        return all.length > 0 ? columns(['name', 'url', 'dialect', 'pinned key'], rows) : 'No remote agents.';
      });
    });
  remotes
    .command('remove')
    .description("forget an agent's key and credentials")
    .argument('<url>')
    .addOption(jsonOption())
    .action(async (url: string, options: JsonOption) => {
      const { api } = await runningHost();
      await api.remote.remove.mutate({ id: url });
      print(options, { removed: url }, () => `Removed ${url}.`);
    });
}
