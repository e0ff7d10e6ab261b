import { expect, test } from 'vitest';
import { type TrayAgent, wentDown } from '../../main/desktop/agent-watch.ts';
import { autostartFile } from '../../main/desktop/autostart-file.ts';

test.for([
  ['running', 'unhealthy', 0, true],
  ['running', 'running', 1, true],
  ['restarting', 'failed', 0, true],
  ['unhealthy', 'restarting', 1, false],
  ['failed', 'failed', 0, false],
  ['running', 'stopped', 0, false],
] as const)('%s, then %s after %i restarts: notified is %s', ([before, now, restarts, notified]) => {
  const agent: TrayAgent = { id: 'a', name: 'a', state: before, restarts: 0 };
  expect(wentDown([agent], [{ ...agent, state: now, restarts }]).length > 0).toBe(notified);
});

test('a path stays one word in a login entry', () => {
  const command = ['/opt/a "b" $c\\d 100% <e>'];
  expect(autostartFile('linux', command).text).toContain(
    String.raw`Exec="/opt/a \\"b\\" \\$c\\\\d 100%% <e>"`,
  );
  expect(autostartFile('darwin', command).text).toContain('100% &lt;e&gt;</string>');
});
