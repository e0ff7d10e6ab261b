import { describe, expect, test, vi } from 'vitest';
import { connectAgent } from '../../main/a2a/client/agent-client.ts';
import { Round } from '../../main/negotiation/round.ts';
import { needBindu } from '../bindu/support.ts';
import { post, send, workshop } from '../payments/market.ts';
import { serveSkep } from '../support/cli.ts';
import { rpcBody, sending, startReceiver } from '../support/edge.ts';
import { startHost } from '../support/host.ts';
import { INVOICES, QUIZ, skillFolder } from './skills.ts';

const TASK = { task_summary: 'Make a quiz about biology' };
const QUICK = {
  name: 'quick',
  description: 'Can make a quiz, a poem or a letter.',
  performance: { avg_processing_time_ms: 100 },
};

async function startAgents(...skills: object[]) {
  const work = workshop();
  const hosting = {
    folders: skills.map(skillFolder),
    overrides: { auth: 'open' as const, maxConcurrent: 1 },
  };
  const served = await work.start(hosting);
  const bid = (body: unknown, url = served.agent.url) =>
    post(`${url}/agent/negotiation`, JSON.stringify(body));
  return { ...served, ...work, hosting, bid };
}

describe('POST /agent/negotiation', () => {
  test('names the field that is wrong', async () => {
    const { bid, agent } = await startAgents(QUIZ);
    const faults = {
      task_summary: [undefined, ' ', 7, 'x'.repeat(10_001)],
      task_details: [{}],
      input_mime_types: ['text/plain', [1]],
      max_latency_ms: ['5000', -1],
      max_cost_amount: [true, '1,5', '1e-3', -1, '50 cents'],
      required_tools: ['web'],
      min_score: ['high'],
      weights: [[], { load: -1 }, { load: 'x' }, { speed: 1 }],
    };
    for (const [field, values] of Object.entries(faults)) {
      for (const value of values) {
        expect(await bid({ ...TASK, [field]: value })).toMatchObject({
          status: 400,
          body: { error: expect.stringContaining(field) },
        });
      }
    }
    expect(await post(`${agent.url}/agent/negotiation`, '{')).toMatchObject({
      status: 400,
      body: { error: expect.any(String) },
    });
    expect(await bid({ ...TASK, weights: null, task_details: null })).toMatchObject({ status: 200 });
  });

  test('is rate-limited', async () => {
    const { bid } = await startAgents(QUIZ);
    const replies = await Promise.all(Array.from({ length: 301 }, () => bid(TASK)));
    const refused = replies.filter(({ status }) => status !== 200);
    expect(refused.map(({ status, headers }) => [status, headers.has('retry-after')])).toEqual([[429, true]]);
  });

  test('estimates from the declared time, then from history and the queue, also after a restart', async () => {
    const declaredMs = 3_600_000;
    const { bid, agent, runs, start, hosting, home, close } = await startAgents({
      ...QUIZ,
      performance: { avg_processing_time_ms: declaredMs },
    });
    expect((await bid(TASK)).body).toMatchObject({ latency_estimate_ms: declaredMs, queue_depth: 0 });
    await send(agent.url!, 'hello');
    const measuredMs = (await bid(TASK)).body.latency_estimate_ms;
    expect(measuredMs).toBeLessThan(declaredMs);

    await send(agent.url!, 'ask');
    await post(agent.url!, rpcBody('message/send', sending('hang', {}, { blocking: false })));
    await expect.poll(() => runs).toHaveLength(3);
    expect((await bid(TASK)).body).toMatchObject({ latency_estimate_ms: 2 * measuredMs, queue_depth: 2 });

    await close();
    const again = await start({ ...hosting, home });
    expect((await bid(TASK, again.agent.url)).body).toMatchObject({
      latency_estimate_ms: measuredMs,
      queue_depth: 1,
    });
  });
});

test('bids are ranked by strategy, weights and threshold, without asking again', async () => {
  const { api } = await startAgents(INVOICES, QUICK, QUIZ);
  const roundId = await api.negotiation.collect.mutate({ request: { ...TASK, max_latency_ms: 10_000 } });
  const accepting = async (preference: object) =>
    (await api.negotiation.rank.query({ roundId, ...preference }))
      .filter((bid) => bid.accepted)
      .map((bid) => bid.agent);
  expect(await accepting({})).toEqual(['quiz-maker', 'quick']);
  expect(await accepting({ strategy: 'fastest' })).toEqual(['quick', 'quiz-maker']);
  expect(await accepting({ weights: { performance: 5 } })).toEqual(['quick', 'quiz-maker']);
  expect(await accepting({ strategy: 'fastest', weights: { performance: 0 }, minScore: 0.8 })).toEqual([
    'quiz-maker',
  ]);
});

test('agents that are slow, broken or not bidding are listed, and hold nobody up', async () => {
  const { api } = await startAgents(QUIZ);
  const silent = await startReceiver(() => new Promise(() => {}));
  const boastful = await startReceiver((_, response) =>
    response.write('{"accepted":true,"score":9,"confidence":1}'),
  );
  const absent = await startReceiver((_, response) => response.writeHead(404));
  const among = [silent.url, boastful.url, absent.url, QUIZ.name];
  const roundId = await api.negotiation.collect.mutate({ request: TASK, among, deadlineMs: 5_000 });
  expect(await api.negotiation.rank.query({ roundId })).toMatchObject([
    { agent: QUIZ.name, accepted: true },
    { accepted: false, problem: 'It did not answer within 5000 ms.' },
    { accepted: false, problem: 'Its reply is not a bid.' },
    { accepted: false, problem: expect.stringContaining('HTTP 404') },
  ]);
});

test('when the winner fails or has gone, the next gets the task, and one that refused never does', async () => {
  const { api, failures, runs } = await startAgents(QUIZ, QUICK, INVOICES);
  const roundId = await api.negotiation.collect.mutate({ request: TASK });
  failures[QUIZ.name] = 1;
  failures.quick = 1;
  expect(await api.negotiation.award.mutate({ roundId })).toMatchObject({ status: 'failed' });
  expect(runs).toEqual([QUIZ.name, 'quick']);

  await api.agents.stop.mutate({ id: QUIZ.name });
  expect(await api.negotiation.award.mutate({ roundId })).toMatchObject({
    status: 'awarded',
    agent: 'quick',
    task: {
      history: [{ metadata: { skillId: 'quick' } }],
      artifacts: [{ parts: [{ text: TASK.task_summary }] }],
    },
    failures: [{ agent: QUIZ.name, reason: expect.stringContaining('not running') }],
  });
});

test('a task that was lost sight of is asked after, and not sent again', async () => {
  const { agent } = await startAgents(QUIZ);
  const client = await connectAgent(agent.url!);
  const sent = vi.spyOn(client, 'send');
  vi.spyOn(client, 'follow').mockImplementationOnce(() => {
    throw new Error('The line dropped.');
  });
  const candidate = { name: 'far', url: agent.url!, connect: async () => client };
  const round = await Round.open([candidate], TASK, 30_000);
  expect(await round.award()).toMatchObject({ failures: [{ reason: 'The line dropped.' }] });
  expect(await round.award()).toMatchObject({ task: { status: { state: 'completed' } } });
  expect(sent).toHaveBeenCalledOnce();
});

test('an agent on the Python core bids and wins', async (context) => {
  needBindu(context);
  const { api } = await startHost({ folders: [skillFolder(QUIZ)], overrides: { core: 'bindu' } });
  const roundId = await api.negotiation.collect.mutate({ request: TASK, deadlineMs: 30_000 });
  expect(await api.negotiation.award.mutate({ roundId })).toMatchObject({ status: 'awarded', failures: [] });
});

test('skep negotiate lists the bids, best first, and runs the task on request', async () => {
  const { run } = await serveSkep([skillFolder(INVOICES), skillFolder(QUIZ), '--port', '0']);
  expect(JSON.parse((await run('negotiate', TASK.task_summary, '--json')).stdout)).toMatchObject([
    { agent: QUIZ.name, accepted: true, score: expect.any(Number) },
    { agent: INVOICES.name, accepted: false },
  ]);
  expect((await run('negotiate', TASK.task_summary, '--run')).stdout).toContain(
    `${QUIZ.name}:\n${TASK.task_summary}`,
  );
  const formats = ['--input-type', 'application/pdf', '--output-type', 'application/json'];
  expect(JSON.parse((await run('negotiate', 'Extract tables', ...formats, '--json')).stdout)).toMatchObject([
    { agent: INVOICES.name, accepted: true },
    { agent: QUIZ.name, rejection_reason: 'input_mime_unsupported' },
  ]);
  expect(await run('negotiate', TASK.task_summary, '--min-score', '0,9', '--run')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('from 0 to 1'),
  });
  expect(await run('negotiate', 'Book a flight', '--run')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No agent accepts'),
  });
});
