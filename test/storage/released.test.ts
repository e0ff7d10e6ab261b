import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { userMessage } from '../support/engine.ts';
import { startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';

const ECHO_DID = 'did:bindu:skep:echo:8a0e1108-478c-4422-a09a-0f71904d2ae8';

test('a data folder of release 0.1.0 opens whole, wherever it has been moved', async () => {
  const home = scratchFolder();
  cpSync(join(import.meta.dirname, '..', 'fixtures', 'data-0.1.0'), home, { recursive: true });
  const { api, host, agent } = await startHost({ home, overrides: { port: 0 } });

  expect(await api.agents.list.query()).toMatchObject([
    {
      did: ECHO_DID,
      state: 'running',
      settings: { retries: 1 },
      skills: [{ folder: join(home, 'skills', 'echo'), problems: [] }],
    },
    { name: 'quiz-generation', state: 'stopped', settings: { prices: [{ amount: '0.25' }] } },
  ]);
  expect(agent.identity.publicKey).toBe('Dx9528pBP6M8bqNRRyhFe8ZinCQ3kLGsShS4CUAGWFGm');

  const { tasks } = await api.tasks.list.query({});
  const details = await Promise.all(tasks.map(({ key }) => api.tasks.get.query({ key })));
  expect(details.map(({ task, signature, own }) => [task.state, signature, own])).toEqual([
    ['input-required', 'unsigned', true],
    ['completed', 'verified', true],
    ['completed', 'verified', true],
  ]);
  expect((await api.tasks.list.query({ search: '蜂蜜' })).tasks).toEqual([tasks[2]]);
  const [{ task: echoed }] = details.slice(2);
  const repeat = await agent.engine.submit({
    callerId: echoed.callerId,
    message: userMessage('x', { messageId: echoed.history[0]!.messageId }),
  });
  expect(repeat.id).toBe(echoed.id);
  expect(await api.logs.list.query({ search: echoed.id })).toHaveLength(1);

  const [caller] = await api.identity.callers.list.query();
  const secret = 'skep_cs_3_V_lVopFlX1KZUgWUEIGvKjt7p6q9ZQWy_3aqu95UY';
  expect(await host.access.issuer.clientWithSecret(caller!.id, secret)).toMatchObject({ name: 'reader' });
  const [provider] = await host.models.providers.list();
  expect(await host.models.providers.endpoint(provider!.id)).toMatchObject({ key: 'not-a-real-key' });
});
