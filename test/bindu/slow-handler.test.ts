import { expect, test } from 'vitest';
import { CORES, resultOf, startAgentOn } from './support.ts';

// Stock Bindu gives up after 30 s, and its HTTP side stands still meanwhile, which must not look like a wedge.
test('a 35 s task completes on both cores without a restart', { timeout: 120_000 }, async (context) => {
  const agents = await Promise.all(CORES.map((core) => startAgentOn(core, context)));
  const tasks = await Promise.all(agents.map(({ ask }) => ask('wait 35')));
  expect(tasks.map(resultOf)).toEqual(['wait 35', 'wait 35']);
  expect(agents.map(({ agent }) => agent.restarts)).toEqual([0, 0]);
});
