import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { nodeScript, repairPath } from '../../main/processes/environment.ts';
import { launch, type LaunchOptions, run } from '../../main/processes/launch.ts';
import { MAX_LINE_CHARS, readLines } from '../../main/processes/lines.ts';
import { descendantsOf, survivors } from '../support/processes.ts';
import { scratchFolder } from '../support/scratch.ts';

afterEach(() => vi.unstubAllEnvs());

const script = (code: string) => nodeScript(join(scratchFolder({ 'program.cjs': code }), 'program.cjs'));

/** A program and its child, both deaf to SIGTERM. The child prints its id. */
const STUBBORN = `
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
  if (process.argv[2]) console.log(process.pid);
  else require('node:child_process').spawn(process.execPath, [__filename, 'child'], { stdio: 'inherit' });`;

async function launchStubborn(options: Partial<LaunchOptions> = {}) {
  const grandchild = Promise.withResolvers<string>();
  const child = await launch({ ...script(STUBBORN), graceMs: 100, onLine: grandchild.resolve, ...options });
  onTestFinished(async () => void (await child.stop()));
  const pids = [child.pid, Number(await grandchild.promise)];
  expect(survivors(pids)).toHaveLength(2);
  return { child, pids };
}

test('a stop ends the whole tree, even one that ignores SIGTERM', async () => {
  const { child, pids } = await launchStubborn();
  expect(await child.stop()).toEqual({ code: null, signal: 'SIGKILL' });
  await expect.poll(() => survivors(pids)).toEqual([]);
});

test('a stop first lets the program finish its work', async () => {
  const ready = Promise.withResolvers();
  const code = `process.on('SIGTERM', () => { console.log('saved'); process.exit(7) }); console.log('up'); setInterval(() => {}, 1000)`;
  const child = await launch({ ...script(code), graceMs: 30_000, onLine: ready.resolve });
  await ready.promise;
  expect(await child.stop()).toEqual({ code: 7, signal: null });
  expect(child.lastLines()).toEqual(['up', 'saved']);
});

test.for(['program', 'guard', 'signal'])('nothing outlives the end of the %s', async (victim) => {
  const stopping = new AbortController();
  const { child, pids } = await launchStubborn({ signal: stopping.signal });
  if (victim === 'signal') stopping.abort();
  else process.kill(victim === 'guard' ? survivors([child.pid])[0].parent : child.pid, 'SIGKILL');
  expect((await child.exited).signal).toBe('SIGKILL');
  await expect.poll(() => survivors(pids)).toEqual([]);
});

test('the tree dies when its parent is killed with SIGKILL', async () => {
  const module = JSON.stringify(new URL('../../main/processes/launch.ts', import.meta.url));
  const options = JSON.stringify({ ...script(STUBBORN), graceMs: 100 });
  const code = `import(${module}).then(({ launch }) => launch({ ...${options}, onLine: console.log }))`;
  const parent = spawn(process.execPath, ['-e', code]);
  await once(parent.stdout, 'data');
  const pids = descendantsOf(parent.pid!).map(({ pid }) => pid);
  expect(pids).toHaveLength(3);
  parent.kill('SIGKILL');
  await expect.poll(() => survivors(pids)).toEqual([]);
});

test('a program gets no secret that it was not given, and needs no node on PATH', async () => {
  vi.stubEnv('OPENROUTER_API_KEY', 'secret');
  vi.stubEnv('PATH', '/nowhere');
  const program = script('console.log(JSON.stringify(process.env))');
  const env = JSON.parse(await run({ ...program, env: { GIVEN: '是' } }));
  expect(env).toMatchObject({ GIVEN: '是', PATH: '/nowhere' });
  expect(env).not.toHaveProperty('OPENROUTER_API_KEY');
});

test('stdin and stdout can carry a protocol', async () => {
  const child = await launch({ ...script('process.stdin.pipe(process.stdout)'), rawStdout: true });
  child.stdin.end('a\r\n\nb');
  expect(await text(child.stdout)).toBe('a\r\n\nb');
});

test('a shell line keeps its quotes', async () => {
  expect(await run({ command: `"${process.execPath}" -p "'a  b'"`, shell: true })).toBe('a  b');
});

test('failures name their cause', async () => {
  await expect(launch({ command: 'no-such-program' })).rejects.toMatchObject({ code: 'program-missing' });
  await expect(launch({ command: 'sh', cwd: '/no/such' })).rejects.toMatchObject({ code: 'folder-missing' });
  await expect(run(script('console.error("no disk"); process.exit(3)'))).rejects.toThrow(/code 3\. no disk$/);
});

test("a short PATH gains the login shell's folders", async () => {
  const profile = 'export PATH=/opt/from-profile:$PATH\n';
  const home = scratchFolder({ '.profile': profile, '.zprofile': profile });
  vi.stubEnv('HOME', home);
  vi.stubEnv('PATH', '/usr/bin:/bin:/kept');
  await repairPath();
  expect(process.env.PATH!.split(delimiter)).toEqual(expect.arrayContaining(['/opt/from-profile', '/kept']));
});

async function linesOf(chunks: Uint8Array[]) {
  const stream = new PassThrough();
  const lines: string[] = [];
  readLines(stream, (line) => lines.push(line));
  for (const chunk of chunks) stream.write(chunk);
  await once(stream.end(), 'close');
  return lines;
}

test('lines are the same wherever the output is cut', async () => {
  const bytes = Buffer.from('\x1b[31m红色\x1b[0m\r\n\n  two\r50%\n最后');
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(bytes.length)), async (cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b)];
      const chunks = edges.map((start, index) => bytes.subarray(start, edges[index + 1]));
      expect(await linesOf(chunks)).toEqual(['红色', '  two', '50%', '最后']);
    }),
  );
});

test('output without line ends is passed on in pieces', async () => {
  const lines = await linesOf(Array(8).fill(Buffer.alloc(MAX_LINE_CHARS / 4, 'x')));
  expect(lines.map((line) => line.length)).toEqual([MAX_LINE_CHARS, MAX_LINE_CHARS]);
});

test('no line is lost of a program that prints faster than the pace and exits', async () => {
  const output = await run(script(`process.stdout.write('a\\n'.repeat(80_000) + 'last')`));
  expect([output.length, output.slice(-4)]).toEqual([160_004, 'last']);
});
