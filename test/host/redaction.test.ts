import { expect, test } from 'vitest';
import { Redactor } from '../../main/host/redaction.ts';
import { Interruption } from '../../main/tasks/attempt.ts';
import type { Runner } from '../../main/tasks/runner.ts';
import { CONFIG, ask, projectFolder } from '../code/support.ts';
import { startEngine, userMessage } from '../support/engine.ts';
import { startHost } from '../support/host.ts';

const SECRET = 'open sesame 密钥';

test("a secret in a program's error reaches neither the caller nor the stored task", async () => {
  const source = `import { bindufy } from 'skep/sdk';
    await bindufy(${JSON.stringify(CONFIG)}, () => { throw new Error('No such key: ' + process.env.MY_KEY); });`;
  const { api } = await startHost();
  const { id } = await api.code.add.mutate({
    source: projectFolder({ 'index.mjs': source }),
    allowCode: true,
  });
  await api.code.setSecret.mutate({ id, name: 'MY_KEY', value: SECRET });
  await api.agents.start.mutate({ id });

  const { state, text } = await ask(api, id, 'hello');
  expect(state).toBe('failed');
  expect(text).toContain('No such key: [redacted]');
  expect((await api.tasks.list.query({ search: 'sesame' })).tasks).toEqual([]);
});

test('steps, progress and retries lose a secret too, and the error keeps its code', async () => {
  const redactor = new Redactor();
  redactor.learn(SECRET);
  const runner: Runner = {
    run(_, { emit }) {
      emit({ type: 'step', kind: 'tool', name: 'search', durationMs: 1, error: `Bad ${SECRET}` });
      emit({ type: 'progress', text: `Trying ${SECRET}` });
      throw new Interruption(`Lost ${SECRET}`);
    },
  };
  const { engine, store } = await startEngine({ runner: redactor.around(runner), limits: { retries: 1 } });
  const task = await engine.settled(await engine.submit({ callerId: 'ada', message: userMessage('hello') }));

  const events = await store.eventsAfter(task.key, 0, 100);
  expect(JSON.stringify(events)).not.toContain('sesame');
  expect(events.slice(2, 5)).toMatchObject([
    { update: { error: 'Bad [redacted]' } },
    { update: { text: 'Trying [redacted]' } },
    { type: 'requeued', reason: 'Lost [redacted]' },
  ]);
  expect(events.at(-1)).toMatchObject({ type: 'failed', code: 'interrupted' });
});
