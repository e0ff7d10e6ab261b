import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../main/base/listen.ts';
import { rpc, sending } from '../faults/calls.ts';
import { sendMessage } from '../identity/send-message.ts';
import { signQuote, startChain } from '../payments/chain.ts';
import {
  joinChain,
  post,
  quoteOf,
  send,
  setPrice,
  startShop,
  statuses,
  workshop,
} from '../payments/market.ts';
import { admitCaller } from '../support/access.ts';
import { postgresUrl } from '../support/databases.ts';
import { rpcBody } from '../support/edge.ts';
import { ECHO_SKILL, skillFolder, skillText, startHost } from '../support/host.ts';
import { query } from '../support/postgres.ts';
import { scratchFolder } from '../support/scratch.ts';
import { twoHosts } from './support.ts';

const OPEN = { overrides: { auth: 'open' as const, allowPrivateAddresses: true } };

test('hosts that start together serve one agent, whose key is stored sealed and rotates on both', async (context) => {
  const { one, two, url } = await twoHosts(context);
  expect(await query(url, 'select did from agents')).toEqual([{ did: two.agent.record.did }]);
  expect(one.agent.url).not.toBe(two.agent.url);
  expect(one.agent.identity.publicKey).toBe(two.agent.identity.publicKey);
  expect(one.host.access.issuer.ownerSecret).toBe(two.host.access.issuer.ownerSecret);

  await Promise.all([one.host.vault.set('a', 'sk-first-secret'), two.host.vault.set('b', 'sk-second')]);
  expect([await two.host.vault.get('a'), await one.host.vault.get('b')]).toEqual([
    'sk-first-secret',
    'sk-second',
  ]);
  expect(JSON.stringify(await query(url, 'select * from settings'))).not.toContain('sk-first-secret');
  expect(existsSync(join(one.home, 'vault.json')) || existsSync(join(one.home, 'skep.db'))).toBe(false);

  const { publicKey } = await one.api.identity.rotate.mutate({ agent: one.agent.id });
  await expect.poll(() => two.agent.identity.publicKey).toBe(publicKey);
});

test('tokens, used signatures, rate limits and removal hold across hosts', async (context) => {
  const { one, two } = await twoHosts(context);
  const [first, second] = [one.agent.url!, two.agent.url!];
  const alice = await admitCaller(one.host.access, 'alice');
  const { result } = await sendMessage(second, alice.headers);
  expect(result.status.state).toBe('completed');

  const cancel = rpcBody('tasks/cancel', { id: result.id });
  const headers = alice.headers(cancel);
  expect((await post(first, cancel, headers)).text).toContain('already ended');
  expect((await post(second, cancel, headers)).text).toMatch(/already been used|replay/i);

  const bob = await admitCaller(one.host.access, 'bob', { requestsPerMinute: 2 });
  const answers = [];
  for (const url of [first, second, first]) answers.push((await sendMessage(url, bob.headers)).status);
  expect(answers).toEqual([200, 200, 429]);

  const admission = await two.host.access.authenticate({
    agentId: two.agent.id,
    headers: alice.headers(''),
    body: '',
  });
  await one.api.identity.callers.remove.mutate({ caller: 'alice' });
  await expect.poll(() => 'caller' in admission && admission.caller.revoked.aborted).toBe(true);
  expect((await sendMessage(second, alice.headers)).status).toBe(401);
});

test('an agent that is added, edited, stopped and deleted on one host follows on the other', async (context) => {
  const { one, two, url } = await twoHosts(context);
  const folder = scratchFolder({
    'SKILL.md': skillText('notes'),
    'scripts/run.sh': 'echo 你好',
    '.env': 'KEY=1',
  });
  chmodSync(join(folder, 'scripts/run.sh'), 0o755);
  const [{ id }] = (await one.api.agents.addPath.mutate({ path: folder })).agents;
  await one.api.agents.start.mutate({ id });
  await expect.poll(() => two.host.agents.find(id)?.state).toBe('running');
  const copy = two.host.agents.get(id);
  const copied = (path: string) => join(copy.record.skills[0]!.folder, path);
  expect(readFileSync(copied('scripts/run.sh'), 'utf8')).toBe('echo 你好');
  expect([statSync(copied('scripts/run.sh')).mode & 0o100, existsSync(copied('.env'))]).toEqual([
    0o100,
    false,
  ]);

  writeFileSync(copied('SKILL.md'), skillText('notes', 'echo', 'Edited on the second host.'));
  await expect.poll(() => one.host.agents.get(id).skills.usable[0]?.instructions).toContain('Edited on');

  await one.api.agents.update.mutate({ id, settings: { auth: 'open', maxConcurrent: 3 } });
  await expect
    .poll(async () => (await rpc(copy.url!, 'message/send', sending('hi'))).result?.status.state)
    .toBe('completed');
  expect(copy.limits.concurrency).toBe(3);

  await two.api.agents.remove.mutate({ id });
  await expect.poll(() => one.host.agents.get(id).state).toBe('stopped');
  await one.api.agents.purge.mutate({ id });
  await expect.poll(() => two.host.agents.find(id)).toBeUndefined();
  expect(await query(url, 'select distinct folder from skill_files')).toHaveLength(1);
});

test('a webhook hears each event once, from whichever host is left', async (context) => {
  const { one, two, url } = await twoHosts(context, OPEN, workshop().start);
  const heard: string[] = [];
  const receiver = createServer(async (request, response) => {
    const { id, status } = (await json(request)) as { id: string; status: { state: string } };
    heard.push(`${id} ${status.state}`);
    response.end();
  });
  onTestFinished(() => void receiver.close());
  const pushNotificationConfig = { url: `http://127.0.0.1:${await listen(receiver, '127.0.0.1', 0)}` };
  const ask = async ({ agent }: typeof one) => {
    const configuration = { blocking: true, pushNotificationConfig };
    return (await rpc(agent.url!, 'message/send', { ...sending('ask'), configuration })).result.id;
  };
  const ids = [await ask(one), await ask(two)];
  const times = (state: string) => ids.map((id) => heard.filter((each) => each === `${id} ${state}`).length);
  await expect.poll(() => times('input-required')).toEqual([1, 1]);

  const third = await workshop().start({
    ...OPEN,
    cluster: { url },
  });
  await Promise.all([one.close(), two.close()]);
  for (const id of ids) await rpc(third.agent.url!, 'tasks/cancel', { id });
  await expect.poll(() => times('canceled')).toEqual([1, 1]);
});

test('one payment sent to two hosts at once buys one task', async (context) => {
  const work = workshop();
  const [chain, { one, two }] = await Promise.all([startChain(), twoHosts(context, OPEN, work.start)]);
  await joinChain(one.api, chain);
  await setPrice(one.api, one.agent.id, '0.01');
  await expect.poll(() => two.agent.settings.prices.length > 0 && two.agent.state).toBe('running');
  const { header } = await signQuote(await chain.newPayer(), await quoteOf(two.agent.url!));
  const replies = await Promise.all(
    [one, two].map(({ agent }, index) => send(agent.url!, `order ${index}`, header)),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 402]);
  expect([work.runs.length, (await statuses(two.api)).length]).toEqual([1, 1]);
});

test('hosts make one wallet, and together stay within its daily cap', async (context) => {
  const [shop, { one, two, url }] = await Promise.all([startShop(), twoHosts(context)]);
  const made = await Promise.allSettled([one, two].map(({ host }) => host.market.wallet.create()));
  expect(made.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);

  await joinChain(one.api, shop.chain);
  const caps = { perRequest: '0.01', perDay: '0.01' };
  await one.host.market.ledger.configure((settings) => ({ ...settings, caps }));
  const buy = ({ host }: typeof one, key: string) =>
    host.market.buyer.purchase({ key, unattended: true }, (through) => {
      const headers = { 'content-type': 'application/json' };
      return through(fetch)(shop.url, {
        method: 'POST',
        headers,
        body: rpcBody('message/send', sending(key)),
      });
    });
  const outcomes = await Promise.allSettled([buy(one, 'a'), buy(two, 'b')]);
  expect(
    outcomes.filter((each) => 'reason' in each && /cap of 0.01 a day/.test(each.reason.message)),
  ).toHaveLength(1);
  expect(await query(url, "select id from payments where direction = 'spending'")).toHaveLength(1);
});

test("a host that starts leaves another's payment in flight alone, and later finds it abandoned", async (context) => {
  const work = workshop();
  const cluster = { url: await postgresUrl(context) };
  const shop = await startShop({ cluster });
  await send(shop.url, 'order', (await signQuote(shop.payer, shop.quote)).header);
  await expect.poll(() => query(cluster.url, 'select work from payments')).toEqual([{ work: 'delivered' }]);
  await query(cluster.url, "update payments set work = 'running', task_id = 'not committed yet'");

  const { host, agent } = await work.start({ cluster });
  expect(await query(cluster.url, 'select work from payments')).toEqual([{ work: 'running' }]);
  await (await host.market.tillOf(agent)).audit();
  expect(await query(cluster.url, 'select work from payments')).toEqual([{ work: 'owed' }]);
});

test('what cannot be shared is refused, and says so', async (context) => {
  const cluster = { url: await postgresUrl(context) };
  const { api, host } = await startHost({ cluster });
  await expect(api.data.backUp.mutate({})).rejects.toThrow('pg_dump');
  await expect(api.data.restore.mutate({ path: scratchFolder() })).rejects.toThrow('pg_restore');
  await expect(host.vault.protect('another passphrase')).rejects.toThrow('other hosts');
  await expect(host.colony.turnOn()).rejects.toThrow('queen belongs to one machine');
  const code = { folder: skillFolder('code'), linked: true, description: '' };
  await expect(host.agents.add({ skills: [], code })).rejects.toThrow(
    /written in code belongs to one machine/,
  );
  await expect(startHost({ cluster, folders: [ECHO_SKILL], overrides: { core: 'bindu' } })).rejects.toThrow(
    'The Python core belongs to one machine',
  );
});

test('a wrong URL, database or passphrase is named, and the password is not', async (context) => {
  const url = await postgresUrl(context);
  await startHost({ cluster: { url } });
  const failureOf = (url: string, SKEP_PASSPHRASE = 'another passphrase') =>
    startHost({ cluster: { url }, env: { SKEP_PASSPHRASE } }).catch((error) => error.message);
  expect(await failureOf(url)).toMatch(/^That passphrase does not open the keys in postgres:/);
  expect(await failureOf(url, '')).toContain('Set SKEP_PASSPHRASE');
  expect(await failureOf('skep.db')).toContain('must be a PostgreSQL URL');
  const missing = await failureOf(`${url.replace('skep@', 'skep:hunter2@')}_gone`);
  expect(missing).toMatch(/^Cannot use postgres:.*does not exist\. Check/);
  expect(missing).not.toContain('hunter2');
  await query(url, 'insert into schema_version values (999)');
  expect(await failureOf(url)).toContain('written by a newer Skep');
});
