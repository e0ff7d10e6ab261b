import { type Command, Option } from 'commander';
import { SkepError } from '../../base/errors.ts';
import type { ShownCredentials } from '../../host/api/identity.ts';
import type { HostClient } from '../../host/client.ts';
import type { Scope } from '../../identity/caller.ts';
import type { CallerView } from '../../identity/callers.ts';
import { wholeNumber } from '../options.ts';
import { type JsonOption, columns, jsonOption, localTime, print } from '../output.ts';
import { type ReachFlags, collect, reachOf, withReachOptions } from '../permission-options.ts';
import { runningHost } from '../running-host.ts';

interface CallerFlags extends JsonOption, ReachFlags {
  publicKey?: string;
  did?: string;
  bearer?: boolean;
  days?: number;
  scope?: Scope[];
}

function daysOption(): Option {
  return new Option('--days <n>', 'how long a bearer token lasts (default: 90)').argParser(
    wholeNumber(1, 3650),
  );
}

function callerCommand(callers: Command, name: string, description: string): Command {
  return callers
    .command(name)
    .description(description)
    .argument('<name>', "the caller's name")
    .addOption(jsonOption());
}

function withPermissionOptions(command: Command): Command {
  return withReachOptions(
    command
      .option('--public-key <base58>', 'the Ed25519 key that its requests are signed with')
      .option(
        '--scope <scope>',
        'agent:read or agent:write; repeat for both, which a new caller has by default',
        collect,
      ),
  );
}

function describeCredentials(credentials: ShownCredentials): string {
  const lines =
    'token' in credentials
      ? [`Bearer token:  ${credentials.token}`, `Expires:       ${localTime(credentials.expiresAt)}`]
      : [
          `Client id:     ${credentials.did}`,
          `Client secret: ${credentials.clientSecret}`,
          `Token URL:     ${credentials.tokenUrl}`,
        ];
  return [...lines, 'Copy it now: Skep keeps only a hash.'].join('\n');
}

async function printCallers(api: HostClient, flags: JsonOption): Promise<void> {
  const names = new Map((await api.agents.list.query()).map(({ id, name }) => [id, name]));
  const row = (caller: CallerView): string[] => [
    caller.name,
    caller.scopes.join(' '),
    caller.agentIds?.map((id) => names.get(id) ?? '(removed)').join(', ') ?? 'all',
    caller.requestsPerMinute ? `${caller.requestsPerMinute}/min` : '-',
    String(caller.tokens.count),
    caller.id,
  ];
  print(flags, await api.identity.callers.list.query(), (callers) =>
    callers.length > 0
      ? columns(['name', 'scopes', 'agents', 'limit', 'tokens', 'id'], callers.map(row))
      : 'Only the owner can call. Admit others with "skep callers add NAME --public-key BASE58".',
  );
}

async function add(name: string, flags: CallerFlags): Promise<void> {
  const { publicKey, did, bearer, days, scope } = flags;
  if (publicKey === undefined && !bearer) {
    throw new SkepError(
      'no-key',
      'A caller needs a key. Give --public-key, or --bearer for a client that cannot sign.',
    );
  }
  const { callers } = (await runningHost()).api.identity;
  const caller = { name, scopes: scope, ...reachOf(flags) };
  const credentials = await (publicKey === undefined
    ? callers.addBearer.mutate({ ...caller, days })
    : callers.add.mutate({ ...caller, publicKey, did }));
  print(flags, credentials, describeCredentials);
}

export function addCallersCommand(program: Command): void {
  const callers = program
    .command('callers')
    .description('admit, limit and revoke those who may call the agents');

  withPermissionOptions(callerCommand(callers, 'add', 'admit a caller and print its credentials, once'))
    .option('--did <did>', 'its DID, if it already has one')
    .addOption(
      new Option('--bearer', 'issue a plain token, for a client that cannot sign').conflicts([
        'publicKey',
        'did',
      ]),
    )
    .addOption(daysOption().conflicts('publicKey'))
    .action(add);

  callers
    .command('list')
    .description('list the callers')
    .addOption(jsonOption())
    .action(async (flags: JsonOption) => printCallers((await runningHost()).api, flags));

  withPermissionOptions(callerCommand(callers, 'set', "change a caller's key or rights, at once")).action(
    async (caller: string, flags: CallerFlags) => {
      const { api } = await runningHost();
      const { publicKey, scope: scopes } = flags;
      await api.identity.callers.update.mutate({ caller, publicKey, scopes, ...reachOf(flags) });
      await printCallers(api, flags);
    },
  );

  callerCommand(callers, 'reissue', "replace a caller's secret or bearer token, and end its old tokens")
    .addOption(daysOption())
    .action(async (caller: string, flags: CallerFlags) => {
      const { api } = await runningHost();
      print(
        flags,
        await api.identity.callers.reissue.mutate({ caller, days: flags.days }),
        describeCredentials,
      );
    });

  callerCommand(callers, 'remove', 'revoke a caller: its tokens and open streams end at once').action(
    async (caller: string, flags: JsonOption) => {
      const { api } = await runningHost();
      await api.identity.callers.remove.mutate({ caller });
      print(flags, { removed: caller }, () => `${caller} can no longer call.`);
    },
  );

  withReachOptions(callers.command('hydra'))
    .description("also accept an external Ory Hydra's tokens; with no argument, show the setting")
    .argument('[admin-url]', 'its admin address, or "off"')
    .option('--allow-unsigned', 'admit clients whose id is not a DID, on their token alone')
    .addOption(jsonOption())
    .action(
      async (adminUrl: string | undefined, flags: JsonOption & ReachFlags & { allowUnsigned?: boolean }) => {
        const { hydra } = (await runningHost()).api.identity;
        if (adminUrl) {
          const { agentIds = null, requestsPerMinute = null } = reachOf(flags);
          const settings = {
            adminUrl,
            agentIds,
            requestsPerMinute,
            allowUnsigned: flags.allowUnsigned ?? false,
          };
          await hydra.set.mutate({ settings: adminUrl === 'off' ? null : settings });
        }
        print(flags, await hydra.get.query(), (settings) =>
          settings
            ? `Tokens from the Hydra at ${settings.adminUrl} are accepted.`
            : "Only this host's tokens are accepted.",
        );
      },
    );
}
