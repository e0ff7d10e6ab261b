import { buffer } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { SkepError, messageOf } from '../../base/errors.ts';
import { decodeText } from '../../base/text.ts';
import type { Network } from '../../payments/settings.ts';
import { readGivenFile } from '../files.ts';
import { type JsonOption, columns, jsonOption, localTime, print } from '../output.ts';
import { runningHost } from '../running-host.ts';
import { resultOf } from '../task-result.ts';

async function showWallet(options: JsonOption): Promise<void> {
  const { api } = await runningHost();
  const { network, caps, spentToday } = await api.payments.settings.query();
  const address = await api.payments.wallet.query();
  const { symbol } = network.token;
  print(options, { address, network: network.name, token: symbol, caps, spentToday }, () =>
    [
      `Address: ${address ?? 'none yet; run "skep wallet create"'}`,
      `Network: ${network.name} (${network.test ? 'test tokens' : 'real money'})`,
      `Unattended: ${caps ? `up to ${caps.perRequest} ${symbol} a request and ${caps.perDay} a day` : 'never'}`,
      `Spent in 24 hours: ${spentToday} ${symbol}`,
    ].join('\n'),
  );
}

async function readNetwork(file: string): Promise<Network> {
  const text = decodeText(await readGivenFile(file));
  try {
    return JSON.parse(text) as Network;
  } catch (error) {
    throw new SkepError(
      'network-unreadable',
      `Cannot read ${file}: ${messageOf(error)}. Give a network as JSON.`,
    );
  }
}

function addWalletCommand(program: Command): void {
  const wallet = program.command('wallet').description('the wallet that pays other agents');
  const change = (name: string, description: string): Command =>
    wallet
      .command(name)
      .description(description)
      .addOption(jsonOption())
      .hook('postAction', (command) => showWallet(command.opts()));

  wallet
    .command('show', { isDefault: true })
    .description('show its address, network and caps')
    .addOption(jsonOption())
    .action(showWallet);
  change('create', 'make the wallet')
    .option('--import', 'take its private key from standard input')
    .action(async (options: { import?: boolean }) => {
      const { api } = await runningHost();
      await api.payments.createWallet.mutate(
        options.import ? { privateKey: decodeText(await buffer(process.stdin)) } : {},
      );
    });
  change('caps', 'allow paying without asking; with no amounts, forbid it')
    .argument('[per-request]')
    .argument('[per-day]')
    .action(async (perRequest?: string, perDay: string = '') => {
      const { api } = await runningHost();
      await api.payments.setCaps.mutate({
        caps: perRequest === undefined ? undefined : { perRequest, perDay },
      });
    });
  change('use', 'pay on another network; this clears the caps')
    .argument('<network>')
    .action(async (name: string) => (await runningHost()).api.payments.useNetwork.mutate({ name }));
  change('add-network', 'add or replace a network')
    .argument('<file>', 'its description, in JSON')
    .action(async (file: string) =>
      (await runningHost()).api.payments.saveNetwork.mutate(await readNetwork(file)),
    );
}

export function addPaymentCommands(program: Command): void {
  addWalletCommand(program);
  program
    .command('price')
    .description('set what an agent charges for each task')
    .argument('<name>')
    .argument('<amount>', 'in whole tokens, or "free"')
    .option('--pay-to <address>', 'who is paid')
    .option('--network <name>', "default: the wallet's")
    .addOption(jsonOption())
    .action(
      async (id: string, amount: string, options: JsonOption & { payTo?: string; network?: string }) => {
        const { api } = await runningHost();
        const settings = await api.payments.settings.query();
        const { payTo = '', network = settings.network.name } = options;
        const token = settings.networks.find(({ name }) => name === network)?.token.symbol;
        const prices = amount === 'free' ? [] : [{ amount, token, network, payTo }];
        await api.payments.setPrices.mutate({ id, prices });
        print(options, prices, ([price]) =>
          price ? `${id} charges ${amount} ${token} a task on ${network}.` : `${id} is free.`,
        );
      },
    );
  program
    .command('ledger')
    .description('list the latest income and spending')
    .option('--csv', 'print the whole ledger as CSV')
    .addOption(new Option('--result <id>', 'print the result that a payment bought').conflicts('csv'))
    .addOption(jsonOption().conflicts('csv'))
    .action(async (options: JsonOption & { csv?: boolean; result?: string }) => {
      const { api } = await runningHost();
      if (options.result) {
        const task = await api.payments.result.query({ paymentId: options.result });
        return print(options, task, () => resultOf(task) || `The task is ${task.status.state}.`);
      }
      if (options.csv) return void process.stdout.write(await api.payments.csv.query());
      const { entries } = await api.payments.ledger.query({});
      const rows = entries.map(({ id, at, direction, amount, token, status, agent }) => [
        localTime(at),
        direction,
        `${amount} ${token}`,
        status,
        agent,
        id,
      ]);
      print(options, entries, () => columns(['time', 'direction', 'amount', 'status', 'agent', 'id'], rows));
    });
}
