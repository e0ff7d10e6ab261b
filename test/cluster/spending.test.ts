import { expect, test } from 'vitest';
import { rpc, sending } from '../faults/calls.ts';
import { skillFolder } from '../support/host.ts';
import { startModelServer } from '../support/model-server.ts';
import { twoHosts } from './support.ts';

test('model calls that begin together on two hosts stop at the spending cap', async (context) => {
  await using model = await startModelServer(
    { text: 'Hi', cost: 0.25 },
    { key: 'sk-a-test-key', firstTokenMs: 300 },
  );
  const { one, two } = await twoHosts(context, {
    folders: [skillFolder('paid', 'prompt')],
    overrides: { auth: 'open' },
    env: model.env,
  });
  const ask = async ({ agent }: typeof one) =>
    (await rpc(agent.url!, 'message/send', sending('a'))).result.status;
  await one.host.models.spending.capUsd.set(1);
  await ask(one);

  const outcomes = await Promise.all(Array.from({ length: 16 }, (_, index) => ask(index % 2 ? one : two)));
  const refusals = outcomes.flatMap(({ state, message }) =>
    state === 'failed' ? message.parts[0].text : [],
  );
  expect(refusals).toEqual(Array(13).fill(expect.stringContaining('cap of $1')));
  expect([model.requests.length, (await two.host.models.spending.today()).spentUsd]).toEqual([4, 1]);
});
