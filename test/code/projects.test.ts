import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort } from '../../main/base/listen.ts';
import { packagePath } from '../../main/base/package-path.ts';
import { serveSkep } from '../support/cli.ts';
import { skillText, startHost } from '../support/host.ts';
import { descendantsOf, survivors } from '../support/processes.ts';
import { findProgram, need } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { upload } from '../support/transfers.ts';
import { CONFIG, agentSource, ask, projectFolder, stateOf } from './support.ts';

async function hostWith(folder: string, options = {}) {
  const served = await startHost(options);
  const { id } = await served.api.code.add.mutate({ source: folder, allowCode: true });
  const logs = async () =>
    (await served.host.logbook.read({ source: id, limit: 500 })).map(({ text }) => text).join('\n');
  return { ...served, id, logs, start: () => served.api.agents.start.mutate({ id }) };
}

test('a project needs consent, runs only once started, on a bare PATH, and dies with the host', async () => {
  const folder = projectFolder({
    'package.json': JSON.stringify({
      name: 'mine',
      scripts: { prestart: 'echo > ran', start: 'npx runner' },
    }),
    'agent.mjs': agentSource({ skills: ['skills/a'] }),
    'skills/a/SKILL.md': skillText('inner'),
    'node_modules/.bin/.keep': '',
  });
  writeFileSync(join(folder, 'node_modules/.bin/runner'), '#!/bin/sh\nnode agent.mjs', { mode: 0o755 });
  const host = await serveSkep([], { PATH: scratchFolder() });
  expect(await host.run('add', folder)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/npx runner.*--allow-code/),
  });
  expect(await host.api.agents.list.query()).toEqual([]);

  expect((await host.run('add', folder, '--allow-code')).code).toBe(0);
  expect(existsSync(join(folder, 'ran'))).toBe(false);
  expect(await host.api.agents.start.mutate({ id: 'mine' })).toMatchObject({ skills: [{ name: 'inner' }] });
  expect((await host.run('send', 'mine', 'hello')).stdout).toBe('heard hello\n');

  const tree = descendantsOf(host.child.pid!);
  expect(tree).toContainEqual(expect.objectContaining({ command: expect.stringContaining('agent.mjs') }));
  await host.kill('SIGKILL');
  await expect.poll(() => survivors(tree.map(({ pid }) => pid))).toEqual([]);
  const again = await serveSkep([], host.env);
  expect((await ask(again.api, 'mine', 'again')).text).toBe('heard again');
});

test('secrets reach it from the vault, and neither the logs nor the API show them', async () => {
  const source = `console.log('my key is', process.env.MY_KEY); console.error('a warning');\n${agentSource()}`;
  const { api, host, id, start, logs } = await hostWith(projectFolder({ 'index.mjs': source }));
  await start();
  await api.code.setSecret.mutate({ id, name: 'MY_KEY', value: 'open sesame 密钥' });
  expect((await ask(api, id, 'env MY_KEY')).text).toBe('open sesame 密钥');
  expect((await ask(api, id, 'env SKEP_PASSPHRASE')).text).toBe('undefined');
  expect(await logs()).toContain('my key is [redacted]');
  expect(await logs()).toContain('a warning');
  const shown = await api.code.project.query({ id });
  expect(shown.secrets).toEqual(['MY_KEY']);
  expect(JSON.stringify([shown, await host.agentStore.all()])).not.toContain('sesame');
  await expect(api.code.setSecret.mutate({ id, name: 'A=B', value: '' })).rejects.toThrow('Use letters');

  await api.agents.remove.mutate({ id });
  await api.agents.purge.mutate({ id });
  expect(await host.vault.get(`variable:${id}:MY_KEY`)).toBeUndefined();
  expect(existsSync(join(shown.folder, 'index.mjs'))).toBe(true);
});

test('a crash or a hang brings a new process on the same port, and a stop leaves none', async () => {
  const { api, id, start } = await hostWith(projectFolder({ 'index.mjs': agentSource() }), {
    heartbeatMs: 500,
  });
  const { url } = await start();
  const pid = async () => Number((await ask(api, id, 'pid')).text);
  const first = await pid();
  expect((await ask(api, id, 'die')).state).toBe('failed');
  await expect.poll(async () => (await api.agents.get.query({ id })).restarts).toBeGreaterThan(0);
  const second = await pid();
  process.kill(second, 'SIGSTOP');
  await expect.poll(() => stateOf(api, id)).toBe('unhealthy');
  await expect.poll(() => survivors([second])).toEqual([]);
  const third = await pid();
  expect(new Set([first, second, third]).size).toBe(3);
  expect((await api.agents.get.query({ id })).url).toBe(url);
  await api.agents.stop.mutate({ id });
  expect(survivors([third])).toEqual([]);
});

test('a project that cannot start says why, and one that never registers can be stopped', async () => {
  const folder = projectFolder({ 'index.mjs': `throw new TypeError('no key given')` });
  const { api, id, start, logs } = await hostWith(folder);
  await expect(start()).rejects.toThrow('The program exited with code 1. TypeError: no key given');

  writeFileSync(
    join(folder, 'index.mjs'),
    `console.log('waiting as', process.pid); setInterval(() => {}, 1e3)`,
  );
  const starting = start().catch((error) => error.message);
  await expect.poll(logs).toContain('waiting as');
  expect(await api.agents.stop.mutate({ id })).toMatchObject({ state: 'stopped' });
  expect(await starting).toContain('stopped');
  expect(survivors([Number(/waiting as (\d+)/.exec(await logs())![1])])).toEqual([]);

  writeFileSync(join(folder, 'package.json'), '{ "scripts": { "start": "no-such-tool" } }');
  await expect(start()).rejects.toThrow(/no-such-tool.*Install that command/);
});

test('missing packages are explained, and installed on request', async (context) => {
  need(context, findProgram('npm'), 'Install npm.');
  const folder = scratchFolder({
    'package.json': JSON.stringify({ dependencies: { helper: 'file:helper' } }),
    '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false',
    'helper/package.json': '{ "name": "helper", "version": "1.0.0" }',
    'index.mjs': agentSource().replace('skep/sdk', packagePath('out', 'node', 'sdk.js')),
  });
  const { api, id, start, logs } = await hostWith(folder);
  await expect(start()).rejects.toThrow(/not installed \(helper\).*npm install/);
  await Promise.all([api.code.install.mutate({ id }), api.code.install.mutate({ id })]);
  expect(await logs()).toContain('added 1 package');
  expect((await start()).state).toBe('running');
});

test('an uploaded project is copied, and the copy goes when the agent is purged', async () => {
  const { api, home, address } = await startHost();
  const source = await upload(address, { 'sent/agent.mjs': agentSource() });
  await expect(api.code.add.mutate({ source, allowCode: false })).rejects.toThrow('with all your rights');
  const { id, code } = await api.code.add.mutate({ source, allowCode: true });
  expect(code?.folder).toBe(join(home, 'projects', 'sent'));
  expect(existsSync(join(code!.folder!, 'agent.mjs'))).toBe(true);
  await api.agents.remove.mutate({ id });
  await api.agents.purge.mutate({ id });
  expect(existsSync(code!.folder!)).toBe(false);
});

const stockAgent = `process.env.AUTH__ENABLED = 'false';
  bindufy(${JSON.stringify({ ...CONFIG, skills: ['skills/real', 'skills/gone'] })}, ([{ content }]) => 'heard ' + content);`;

test.for([
  ['agent.mjs', `import { bindufy } from '@bindu/sdk';`],
  ['agent.mjs', `import sdk from '@bindu/sdk'; const { bindufy } = sdk;`],
  ['agent.cjs', `const { bindufy } = require('@bindu/sdk');`],
])("Skep's SDK stands in for Bindu's, which would open a port: %s %s", async ([file, header]) => {
  const { api, id, start, logs } = await hostWith(
    scratchFolder({
      'package.json': JSON.stringify({
        scripts: { start: `node ${file}` },
        dependencies: { '@bindu/sdk': 'file:../never-built' },
      }),
      [file]: header + stockAgent,
      'skills/real/SKILL.md': skillText('real'),
    }),
  );
  const { url, skills } = await start();
  expect(skills).toMatchObject([{ name: 'real' }, { name: 'gone' }]);
  expect(await ask(api, id, 'this')).toMatchObject({ text: 'heard this', signature: 'verified' });
  expect((await fetch(`${url}/v1/tasks`)).status).toBe(401);
  expect(await logs()).toContain('There is no skill at');
  expect(await logs()).not.toContain('nothing checks');
});

test("Skep's SDK stands in for an installed colony-bee-sdk", async () => {
  const { api, id, start } = await hostWith(
    scratchFolder({
      'node_modules/colony-bee-sdk/index.js': `throw new Error('The stock SDK was loaded.')`,
      'bee.yaml': 'identity: { role: worker, name: stock }\ncapabilities: [shout]',
      'bee.mjs': `import { BeeAgent } from 'colony-bee-sdk';
        const bee = await BeeAgent.fromSpec('./bee.yaml');
        bee.onTask('shout', ({ input }) => input.toUpperCase());
        await bee.join(process.env.QUEEN_URL, process.env.COLONY_TOKEN);`,
    }),
  );
  await start();
  expect((await ask(api, id, 'quiet')).text).toBe('QUIET');
});

/** Behaves as Bindu's SDK does: runs `bindu`, polls its port, registers with no token and serves no streams. */
const foreignAgent = (port: number, word: string) => `
  import { spawn } from 'node:child_process';
  import { once } from 'node:events';
  import { connect } from 'node:net';
  import { setTimeout as sleep } from 'node:timers/promises';
  import { connectGrpc, serveGrpc } from ${JSON.stringify(packagePath('main', 'bindu', 'grpc.ts'))};
  spawn('bindu', ['serve', '--grpc', '--grpc-port', '${port}'], { stdio: 'inherit' });
  const knock = (socket) => once(socket, 'connect').then(() => socket.destroy(), () => false);
  while (!(await knock(connect(${port}, '127.0.0.1')))) await sleep(50);
  const { address } = await serveGrpc('AgentHandler', {
    HandleMessages({ messages: [{ content }] }) {
      if (content === 'die') process.exit(1);
      if (content === 'throw') throw new Error('It broke.');
      return { content: '${word} ' + content };
    },
    HealthCheck: () => ({ healthy: true }),
  }, '127.0.0.1:0');
  console.log(JSON.stringify(await connectGrpc('BinduService', '127.0.0.1:${port}').RegisterAgent({
    configJson: ${JSON.stringify(JSON.stringify(CONFIG))},
    skills: [{ name: 'folder', description: 'Skill: folder', format: 'markdown', rawContent: ${JSON.stringify(skillText('real'))} }],
    grpcCallbackAddress: address,
  })));`;

test("two projects with their own copies of Bindu's SDK, and one core port between them, run with no Python", async () => {
  const port = await freePort('127.0.0.1');
  const host = await serveSkep([], { PATH: scratchFolder() });
  const names = ['left', 'right'];
  for (const name of names) {
    const source = scratchFolder({
      'package.json': JSON.stringify({ name, dependencies: { '@bindu/sdk': '*' } }),
      'node_modules/@bindu/sdk/package.json': '{}',
      'index.mjs': foreignAgent(port, name),
    });
    await host.api.code.add.mutate({ source, allowCode: true });
  }
  const agents = await Promise.all(names.map((id) => host.api.agents.start.mutate({ id })));
  for (const { name, did, url, skills } of agents) {
    expect(skills).toMatchObject([{ name: 'real', description: 'A skill for tests.' }]);
    expect(await ask(host.api, name, 'hand')).toMatchObject({ text: `${name} hand`, signature: 'verified' });
    await expect
      .poll(async () => (await host.run('logs', name)).stdout)
      .toContain(`"did":"${did}","agentUrl":"${url}"`);
    expect((await host.run('logs', name)).stdout).toContain('nothing checks signatures or prices');
  }
  // Nobody else can register there.
  expect(await freePort('127.0.0.1', port)).toBe(port);

  expect(await ask(host.api, 'left', 'throw')).toMatchObject({ state: 'failed', text: 'It broke.' });
  expect((await ask(host.api, 'left', 'die')).text).toContain('program has ended');
  await expect.poll(async () => (await ask(host.api, 'left', 'again')).text).toBe('left again');
});
