import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { freePort } from '../../main/base/listen.ts';
import { packagePath } from '../../main/base/package-path.ts';
import { ask, projectFolder, runProgram } from '../code/support.ts';
import { serveSkep } from '../support/cli.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import {
  SIGNED,
  TOKEN,
  gate,
  joinBee,
  makeBee,
  openQueen,
  postJson,
  scriptedQueen,
  startColony,
} from './support.ts';

const upper = ({ input }) => input.toUpperCase();

test('capabilities are A2A skills that bid, and an unnamed one is asked for, not guessed', async () => {
  const { url, api, queenAgent } = await startColony();
  const skills = async () =>
    (await (await fetch(`${queenAgent.url}/.well-known/agent-card.json`)).json()).skills.map(({ id }) => id);
  const bee = await joinBee(
    url,
    'text',
    { count_words: ({ input }) => input.split(' ').length, translate_french: () => 'bonjour' },
    SIGNED,
  );
  expect(await skills()).toEqual(['count_words', 'translate_french']);

  const asked = await ask(api, 'colony', 'hello');
  expect(asked).toMatchObject({
    state: 'input-required',
    text: expect.stringContaining('count_words, translate_french'),
  });
  expect(await ask(api, 'colony', 'translate_french', { taskId: asked.task.id })).toMatchObject({
    text: 'bonjour',
    signature: 'verified',
  });

  const roundId = await api.negotiation.collect.mutate({
    request: { task_summary: 'Translate this into French' },
  });
  expect(await api.negotiation.rank.query({ roundId })).toMatchObject([{ agent: 'colony', accepted: true }]);
  await api.negotiation.award.mutate({ roundId });
  await expect.poll(async () => (await api.colony.status.query()).members[0].completed).toBe(2);

  await bee.leave();
  expect(await skills()).toEqual([]);
});

test(
  '1,000 tasks spread evenly over three equal bees, within their limits, and none is lost',
  { timeout: 180_000 },
  async () => {
    const { url, run, api } = await startColony();
    const names = ['a', 'b', 'c'];
    const busy = { a: 0, b: 0, c: 0 };
    let most = 0;
    for (const name of names) {
      const work = async ({ input }) => {
        most = Math.max(most, ++busy[name]);
        await new Promise(setImmediate);
        busy[name]--;
        return input;
      };
      await joinBee(
        url,
        name,
        { work },
        { ...SIGNED, constraints: { max_concurrent: 2, queue_max: 0 }, heartbeat: { interval: 60 } },
      );
    }
    const numbers = [...Array(1000).keys()];
    expect((await Promise.all(numbers.map((number) => run(number)))).map(({ output }) => output)).toEqual(
      numbers,
    );
    const { members } = await api.colony.status.query();
    for (const { completed, failed } of members)
      expect([Math.abs(completed - 333) < 50, failed]).toEqual([true, 0]);
    expect(most).toBeLessThanOrEqual(2);
  },
);

test('the task of a bee that is killed moves to another', async () => {
  const { url, submit, result } = await startColony();
  const source = `const agent = require('skep/sdk').BeeAgent.fromEnv();
    agent.onTask('work', () => new Promise(() => console.log('working'))).join('${url}', '${TOKEN}');`;
  const doomed = runProgram([join(projectFolder({ 'bee.cjs': source }), 'bee.cjs')], {
    BEE_CAPABILITIES: 'work',
  });
  await expect.poll(doomed.output).toContain('Joined');
  const task = await submit('hi');
  await expect.poll(doomed.output).toContain('working');
  await joinBee(url, 'spare', { work: upper });
  await doomed.kill('SIGKILL');
  expect((await result(task)).output).toBe('HI');
});

test('a queen that is killed keeps its members, its queue and the finished steps of a plan', async () => {
  const flags = ['--colony-port', String(await freePort('127.0.0.1'))];
  const before = await serveSkep([...flags, '--port', '0', ECHO_SKILL]);
  const token = (await before.run('colony', 'token')).stdout.trim();
  const { passed, open } = gate();
  const [first, second] = [vi.fn(upper), vi.fn(({ input }) => passed.then(() => `${input}!`))];
  const bee = makeBee({ first, second }, SIGNED);
  const { agentId } = await bee.join(before.colony!, token);
  const plan = { serial: [{ capability: 'first' }, { capability: 'second' }, { agent: 'echo' }] };
  const tasks = [await before.api.colony.run.mutate({ input: 'plan', plan })];
  await expect.poll(() => second.mock.calls).toHaveLength(1);
  tasks.push(await before.api.colony.run.mutate({ input: 'queued', plan: { capability: 'second' } }));
  await before.kill('SIGKILL');
  open();

  const after = await serveSkep(flags, before.env);
  const outputs = () =>
    Promise.all(tasks.map(async (key) => (await after.api.tasks.get.query(key)).task.artifacts[0]?.parts[0]));
  await expect.poll(outputs, { timeout: 50_000 }).toMatchObject([{ text: 'PLAN!' }, { text: 'queued!' }]);
  expect(first).toHaveBeenCalledTimes(1);
  expect((await after.run('send', 'colony', 'named', '--skill', 'first')).stdout).toBe('NAMED\n');
  const planned = await after.run('send', 'colony', 'sent', '--metadata', JSON.stringify({ plan }));
  expect(planned.stdout).toBe('SENT!\n');
  expect(JSON.parse((await after.run('colony', '--json')).stdout).members).toMatchObject([
    { id: agentId, online: true },
  ]);
});

test('no secret of the colony is shown, logged or stored in clear', async () => {
  const { url, api, home, close, run } = await startColony();
  const { sessionToken } = await makeBee({ upper }, SIGNED).join(url, TOKEN);
  expect((await run('hi')).output).toBe('HI');
  const shown = JSON.stringify(await api.colony.status.query());
  await close();
  const files = readdirSync(home, { withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ name }) => readFileSync(join(home, name), 'latin1')).join();
  expect(stored).toContain('joined from');
  for (const secret of [TOKEN, sessionToken, SIGNED.security.endpoint_auth.secret])
    expect((shown + stored).includes(secret)).toBe(false);
});

test('the colony is off and on loopback until asked, and a new token ends every session', async () => {
  const { api, host } = await startHost();
  expect(await api.colony.status.query()).toMatchObject({
    on: false,
    address: { host: '127.0.0.1' },
    urls: [],
  });
  await api.colony.move.mutate({ host: '127.0.0.1', port: await freePort('127.0.0.1') });
  host.agents.overrideAll({ port: 0 });
  await api.colony.turnOn.mutate();
  const [url] = (await api.colony.status.query()).urls;
  const { sessionToken } = await makeBee({ upper }).join(url, await api.colony.token.mutate());
  const beat = async () =>
    (
      await postJson(
        `${url}/colony/heartbeat`,
        { session_token: sessionToken },
        { headers: { connection: 'close' } },
      )
    ).status;
  await api.colony.turnOff.mutate();
  await expect(beat()).rejects.toThrow();
  await api.colony.turnOn.mutate();
  expect(await beat()).toBe(200);
  await api.colony.renewToken.mutate();
  expect(await beat()).toBe(401);
});

test('a short token is refused before anything listens beyond loopback', async () => {
  await expect(
    startHost({ colony: { host: '0.0.0.0', port: 0 }, env: { COLONY_TOKEN: 'short' } }),
  ).rejects.toThrow('COLONY_TOKEN is too short');
});

test('a hosted agent works for an outside queen, from its join to its leave, across restarts', async () => {
  const { url: queenUrl, queen, dispatch } = await openQueen();
  const { api, agent, host } = await startHost({ folders: [ECHO_SKILL] });
  const { id } = agent;
  await expect(api.colony.join.mutate({ id, queenUrl, token: 'wrong' })).rejects.toThrow(
    "Check the colony's token",
  );
  expect(await api.colony.membership.query({ id })).toBeNull();
  await api.colony.join.mutate({ id, queenUrl, token: TOKEN });
  expect((await dispatch('echo', { list: [1] })).output).toEqual({ list: [1] });
  expect((await api.tasks.list.query({})).tasks).toMatchObject([
    { callerId: `colony:${new URL(queenUrl).host}` },
  ]);
  expect(
    (await postJson(`${queen.roster.all()[0].record.endpoint}/bee/task`, { task: { capability: 'echo' } }))
      .status,
  ).toBe(401);

  await api.agents.stop.mutate({ id });
  expect(queen.roster.all()).toEqual([]);
  // This start lasts until the bee has been handed a task.
  host.features.push(
    async () => void (await expect.poll(() => queen.roster.all()[0]?.load).toBeGreaterThan(0)),
  );
  const [again] = await Promise.all([dispatch('echo', 'again'), api.agents.start.mutate({ id })]);
  expect([again.output, queen.roster.all()[0].failed]).toEqual(['again', 0]);
  await api.colony.leave.mutate({ id });
  expect(queen.roster.all()).toEqual([]);
});

test('an agent takes unsigned tasks only when its owner says so, and a queen cannot join itself', async () => {
  const stock = await scriptedQueen();
  const { api, url } = await startColony({ folders: [ECHO_SKILL] });
  await api.colony.join.mutate({ id: 'echo', queenUrl: stock.url, token: TOKEN, allowUnsigned: true });
  expect(
    (await postJson(`${stock.endpoint()}/bee/task`, { task: { capability: 'echo', input: 'hi' } })).body
      .output,
  ).toBe('hi');
  await expect(api.colony.join.mutate({ id: 'colony', queenUrl: url, token: TOKEN })).rejects.toThrow(
    'its own colony',
  );
});

test('a folder with bee.yaml is a supervised agent, whatever queen its code names', async () => {
  const source = `import { BeeAgent } from 'skep/sdk';
    const agent = await BeeAgent.fromSpec('./bee.yaml');
    await agent.onTask('pid', () => String(process.pid)).join('not even a URL', 'a placeholder');`;
  const path = projectFolder({
    'bee.yaml': 'identity: {role: worker, name: own}\ncapabilities: [pid]',
    'index.mjs': source,
  });
  const { api, agent } = await startHost({ folders: [path], allowCode: true });
  const first = await ask(api, agent.id, 'pid');
  expect(agent.skills.usable.map(({ id }) => id)).toEqual(['pid']);
  process.kill(Number(first.text), 'SIGKILL');
  await expect.poll(() => [agent.restarts, agent.state]).toEqual([1, 'running']);
  const second = await ask(api, agent.id, 'pid');
  expect([second.state, second.text === first.text]).toEqual(['completed', false]);
});

test('the example bee works, and leaves on Ctrl+C', async () => {
  const { url, run, api } = await startColony();
  const example = runProgram([packagePath('examples', 'bee', 'bee.ts')], {
    QUEEN_URL: url,
    COLONY_TOKEN: TOKEN,
  });
  await expect.poll(example.output).toContain('Joined');
  expect((await run('one two', { skillId: 'count_words' })).output).toEqual({ words: 2 });
  expect(await example.kill('SIGINT')).toBe(0);
  expect((await api.colony.status.query()).members).toEqual([]);
});
