import { execFile } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { CLI, serveSkep, skep } from '../support/cli.ts';
import { ECHO_SKILL, TEST_ENV } from '../support/host.ts';
import { findProgram, need } from '../support/programs.ts';
import { rpc, sending } from './calls.ts';

const ECHO = [ECHO_SKILL, '--auth', 'open', '--port', '0'];
const PAGE_BYTES = 4096;

async function hostWithTask() {
  const host = await serveSkep(ECHO);
  await rpc(host.agents[0]!.url!, 'message/send', sending('kept'));
  async function expectWhole() {
    const { agents, api } = await serveSkep(ECHO, host.env);
    await rpc(agents[0]!.url!, 'message/send', sending('new'));
    expect(agents[0]!.did).toBe(host.agents[0]!.did);
    expect((await api.tasks.list.query({})).tasks).toMatchObject([
      { preview: 'new', state: 'completed' },
      { preview: 'kept', state: 'completed' },
    ]);
  }
  return { ...host, file: join(host.home, 'skep.db'), expectWhole };
}

test('a read-only database is named, left as it is, and works once it may be written', async (context) => {
  // File modes bind root only once it has given up the right to pass them by.
  const asOrdinaryUser =
    process.getuid?.() === 0
      ? [
          need(context, findProgram('setpriv'), 'install util-linux for setpriv'),
          '--bounding-set=-dac_override',
        ]
      : [];
  const { file, env, kill, expectWhole } = await hostWithTask();
  await kill();
  const before = readFileSync(file);
  chmodSync(file, 0o400);

  const [command, ...args] = [...asOrdinaryUser, process.execPath, CLI, 'serve', '--lifeline'];
  const serving = promisify(execFile)(command, args, { env: { ...TEST_ENV, ...env } });
  serving.child.stdin!.end();
  await expect(serving).rejects.toMatchObject({
    stderr: expect.stringMatching(/^skep: Cannot use .*skep\.db: .*permissions.*\n$/),
  });
  expect(readFileSync(file).equals(before)).toBe(true);

  chmodSync(file, 0o600);
  await expectWhole();
});

test.for([
  ['its header is overwritten', (bytes: Buffer) => bytes.fill(7, 0, 100)],
  ['its second half is lost', (bytes: Buffer) => bytes.subarray(0, bytes.length / 2)],
  ['its tables are overwritten', (bytes: Buffer) => bytes.fill(7, 2 * PAGE_BYTES, 12 * PAGE_BYTES)],
] as const)('when %s, the database is named and kept, and a backup brings all back', async ([, damage]) => {
  const { file, env, api, kill, expectWhole } = await hostWithTask();
  const backup = await api.data.backUp.mutate({});
  await kill();
  const damaged = damage(readFileSync(file));
  writeFileSync(file, damaged);

  const { code, stderr } = await skep(['serve', '--lifeline', ...ECHO], env);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^skep: Cannot use .*skep\.db: .*restore a backup\.\n$/),
  ]);
  expect(readFileSync(file).equals(damaged)).toBe(true);

  copyFileSync(join(backup.path, 'skep.db'), file);
  await expectWhole();
});

test('a second host on one data folder is refused and disturbs nothing, until the first is killed', async () => {
  const { home, run, kill, expectWhole } = await hostWithTask();
  expect(await run('serve', '--lifeline', ...ECHO)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`already running on ${home}`),
  });
  expect((await run('tasks')).stdout).toContain('kept');
  await kill('SIGKILL');
  await expectWhole();
});
