import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { ownEnvironment } from '../../main/bindu/find.ts';
import { BinduRuntime } from '../../main/bindu/runtime.ts';

import { scratchFolder } from '../support/scratch.ts';

afterEach(() => vi.unstubAllEnvs());

/** A computer whose PATH holds only these shell scripts. */
function computerWith(programs: Record<string, string>) {
  const scripts = Object.entries(programs).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`]);
  const folder = scratchFolder(Object.fromEntries(scripts));
  for (const [name] of scripts) chmodSync(join(folder, name), 0o755);
  vi.stubEnv('PATH', folder);
  vi.stubEnv('PYENV_ROOT', folder);
  vi.stubEnv('SKEP_BINDU', undefined);
  const home = scratchFolder();
  return { runtime: new BinduRuntime(home), home };
}

const python = (version: string, otherwise = 'exit 1') =>
  `if [ "$1" = --version ]; then echo Python ${version}; else ${otherwise}; fi`;

test.for([
  [{}, 'no-python', /No Python was found\. Install Python 3\.12/],
  [{ python3: python('3.9.6') }, 'python-too-old', /Python 3\.9\.6 is too old/],
  [{ python3: python('3.15.1') }, 'python-too-new', /Python 3\.15\.1 is too new.*3\.12 to 3\.14/],
  [{ python3: python('3.15.1'), 'python3.14': python('3.14.8') }, 'bindu-missing', /3\.14\.8 has no Bindu/],
  [{ python3: python('3.9.6'), 'python3.13': python('3.13.1') }, 'bindu-missing', /3\.13\.1 has no Bindu/],
  [
    { python3: python('3.11.7'), 'versions/3.12.1/bin/python3': python('3.12.1') },
    'bindu-missing',
    /3\.12\.1 has no/,
  ],
] as const)('each lack has its own state and remedy: %j', async ([programs, state, remedy]) => {
  const { runtime } = computerWith(programs);
  expect(await runtime.status()).toMatchObject({ state });
  await expect(runtime.program()).rejects.toThrow(remedy);
});

test.for([
  [{ bindu: 'true', uv: 'true', python3: python('3.12.0', 'true') }, 'PATH'],
  [{ bindu: 'false', uv: 'true', python3: python('3.12.0', 'true') }, 'uv'],
  [{ uv: 'false', python3: python('3.12.0', 'true') }, 'python'],
  [{ 'python3.14': python('3.14.8'), 'python3.12': python('3.12.0', 'true') }, 'python'],
  [{ python3: python('3.15.1', 'true') }, 'python'],
] as const)('the first core that runs is taken: %j', async ([programs, source]) => {
  expect(await computerWith(programs).runtime.program()).toMatchObject({ source });
});

test('nothing is used in place of a SKEP_BINDU that does not run', async () => {
  const { runtime } = computerWith({ bindu: 'true' });
  vi.stubEnv('SKEP_BINDU', '/no/such/bindu');
  await expect(runtime.program()).rejects.toThrow(
    /^SKEP_BINDU does not run: \/no\/such\/bindu was not found/,
  );
});

test('with only a Python that is too new, uv is asked for one that fits, and pip is not tried', async () => {
  const python3 = python('3.15.1');
  const withUv = computerWith({ python3, uv: 'echo "$@" >&2; exit 1' });
  await expect(withUv.runtime.install()).rejects.toThrow(/--python 3\.14 /);
  await expect(computerWith({ python3 }).runtime.install()).rejects.toThrow(/3\.15\.1 is too new/);
});

test("a failed install gives the installer's reason and leaves nothing", async () => {
  const { runtime, home } = computerWith({
    python3: python('3.12.0', '/bin/mkdir -p "$4"; echo ensurepip is not available >&2; exit 1'),
  });
  await expect(runtime.install()).rejects.toThrow(/could not be installed.*ensurepip is not available/);
  expect(existsSync(ownEnvironment(home).folder)).toBe(false);
  expect(await runtime.status()).toMatchObject({ state: 'bindu-missing' });
});

test(
  'the pinned release installs into the data folder, with progress',
  { timeout: 600_000 },
  async (context) => {
    context.skip(
      !process.env.SKEP_TEST_INSTALL,
      'It downloads from PyPI. Set SKEP_TEST_INSTALL=1 to run it.',
    );

    vi.stubEnv('SKEP_BINDU', undefined);
    const runtime = new BinduRuntime(join(scratchFolder(), '数据 folder'));
    const installed = runtime.install();
    await expect
      .poll(() => runtime.status(), { timeout: 300_000 })
      .toMatchObject({ state: 'installing', step: 'packages', line: expect.stringMatching(/\w/) });
    await installed;
    expect(await runtime.status()).toMatchObject({ state: 'ready', program: { source: 'skep' } });
  },
);
