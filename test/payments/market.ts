import type { PaymentRequirements } from '@x402/core/types';
import type { Runner } from '../../main/tasks/runner.ts';
import { textOf } from '../../main/tasks/task.ts';
import { QUIZ, skillFolder } from '../negotiation/skills.ts';
import { rpcBody, sending, type Json } from '../support/edge.ts';
import { startHost } from '../support/host.ts';
import { newAddress, startChain, type Chain } from './chain.ts';

type Api = Awaited<ReturnType<typeof startHost>>['api'];

/** Points the host at the local chain, so that nothing reaches for a public one. */
export async function joinChain(api: Api, { network }: Chain, facilitatorTimeoutMs?: number) {
  await api.payments.saveNetwork.mutate({ ...network, facilitatorTimeoutMs });
  await api.payments.useNetwork.mutate({ name: network.name });
}

/** Returns the payee. */
export async function setPrice(api: Api, id: string, amount: string) {
  const payTo = newAddress();
  await api.payments.setPrices.mutate({ id, prices: [{ amount, network: 'local', payTo }] });
  return payTo;
}

export const statuses = async (api: Api) =>
  (await api.payments.ledger.query({})).entries.map(({ status }) => status);

/** Echoes, except that "ask" pauses, "hang" never ends, and an agent fails as often as `failures` says. */
export function workshop() {
  const runs: string[] = [];
  const failures: Record<string, number> = {};
  const runnerOf = (name: string): Runner => ({
    async run({ messages }, { signal }) {
      const { parts } = messages.at(-1)!;
      runs.push(name);
      if (failures[name] && failures[name]--) throw new Error('The model is down.');
      if (textOf(parts) === 'ask') return { state: 'input-required', prompt: 'Which one?' };
      if (textOf(parts) === 'hang') await new Promise((resolve) => signal.addEventListener('abort', resolve));
      return { state: 'completed', parts };
    },
  });
  const start: typeof startHost = (options) =>
    startHost({
      ...options,
      async prepare(host) {
        host.features.push((agent) => ({ runner: runnerOf(agent.record.name) }));
        await options?.prepare?.(host);
      },
    });
  return { runs, failures, start };
}

export async function post(url: string, body: string, headers: Record<string, string> = {}) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body,
  });
  const text = await response.text();
  return {
    status: response.status,
    headers: response.headers,
    text,
    body: (text.startsWith('{') ? JSON.parse(text) : {}) as Json,
  };
}

export const send = (url: string, text: string, header?: string, message?: object) =>
  post(url, rpcBody('message/send', sending(text, message)), header ? { 'payment-signature': header } : {});

export const quoteOf = async (url: string): Promise<PaymentRequirements> =>
  (await send(url, 'quote')).body.accepts[0];

/** An open agent that charges 0.01, and a payer who holds 1. */
export async function startShop({
  timeoutMs,
  ...options
}: Parameters<typeof startHost>[0] & { timeoutMs?: number } = {}) {
  const chain = await startChain();
  const work = workshop();
  const hosting = { folders: [skillFolder(QUIZ)], overrides: { auth: 'open' as const }, ...options };
  const served = await work.start(hosting);
  await joinChain(served.api, chain, timeoutMs);
  const payee = await setPrice(served.api, QUIZ.name, '0.01');
  const url = served.agent.url!;
  async function restart() {
    await served.close();
    return work.start({ ...hosting, prepare: undefined, home: served.home });
  }
  return {
    ...served,
    ...work,
    chain,
    payee,
    url,
    restart,
    payer: await chain.newPayer(),
    quote: await quoteOf(url),
  };
}
