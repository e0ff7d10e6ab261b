import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, listen } from '../../main/base/listen.ts';
import type { Check } from '../../main/host/doctor.ts';
import { serveSkep, skep } from '../support/cli.ts';
import { ECHO_SKILL } from '../support/host.ts';
import { needBindu } from './support.ts';

const statuses = (stdout: string) =>
  Object.fromEntries((JSON.parse(stdout) as Check[]).map(({ name, status }) => [name, status]));

test('a computer without Python is healthy, with a warning', async () => {
  const { stdout, code } = await skep(['doctor', '--json'], { PATH: '/nowhere', HOME: '/nowhere' });
  expect(statuses(stdout)).toEqual({
    keychain: 'ok',
    model: 'ok',
    python: 'warn',
    bindu: 'warn',
    ports: 'ok',
  });
  expect(code).toBe(0);
});

test('it finds the real core', async (context) => {
  const { stdout } = await skep(['doctor'], { SKEP_BINDU: needBindu(context) });
  expect(stdout).toMatch(/^bindu +ok /m);
});

test('a model that does not answer fails the check', async () => {
  const SKEP_MODEL_URL = `http://127.0.0.1:${await freePort('127.0.0.1')}/v1`;
  const { stdout, code } = await skep(['doctor', '--json'], { SKEP_MODEL_URL, SKEP_MODEL: 'any' });
  expect([statuses(stdout).model, code]).toEqual(['fail', 1]);
});

test("a running agent's own port is fine, and a taken one is named", async () => {
  const { agents, run, kill } = await serveSkep([ECHO_SKILL, '--port', '0']);
  expect(statuses((await run('doctor', '--json')).stdout).ports).toBe('ok');
  await kill();
  const port = Number(new URL(agents[0].url!).port);
  const squatter = createServer();
  onTestFinished(() => void squatter.close());
  await listen(squatter, '127.0.0.1', port);
  expect(await run('doctor')).toMatchObject({ code: 1, stderr: expect.stringContaining(`Port ${port} of`) });
});
