import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent } from 'undici';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { freePort } from '../../main/base/listen.ts';
import { packagePath } from '../../main/base/package-path.ts';
import type { ServeOptions } from '../../main/host/serve.ts';
import { certificate } from '../support/certificate.ts';
import { postgresUrl } from '../support/databases.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { findProgram, need } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';

/** Two hosts that start at the same moment on one empty database. */
export async function twoHosts(context: TestContext, options: Partial<ServeOptions> = {}, start = startHost) {
  const url = await postgresUrl(context);
  const join = () => start({ folders: [ECHO_SKILL], cluster: { url }, ...options });
  const [one, two] = await Promise.all([join(), join()]);
  return { one, two, url };
}

/** nginx with the configuration that the docs give, in front of `agentUrls` and one panel. */
export async function startProxy(
  context: TestContext,
  agentUrls: string[],
  panelUrl: string,
  panelPort: number,
) {
  const nginx = need(context, findProgram('nginx'), 'install nginx');
  const folder = scratchFolder();
  certificate(context, folder);
  const port = await freePort('127.0.0.1', 0);
  const documented = /```nginx\n(.*?)```/s.exec(readFileSync(packagePath('docs', 'servers.md'), 'utf8'))![1]!;
  const config = documented
    .replace('127.0.0.1:3700', new URL(panelUrl).host)
    .replace(/10\.0\.0\.(\d):3773/g, (_, number) => new URL(agentUrls[(number - 1) % agentUrls.length]!).host)
    .replaceAll('/etc/skep', folder)
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replace('listen 8443', `listen 127.0.0.1:${panelPort}`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (use) => `${use}_temp_path ${folder}/${use};`,
  );
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events { worker_connections 1000; }
     http { access_log off; ${temporary.join(' ')} ${config} }`,
  );
  const child = spawn(nginx, ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'], { stdio: 'ignore' });
  const exited = once(child, 'exit');
  const dispatcher = new Agent({ connect: { ca: readFileSync(join(folder, 'cert.pem')) } });
  onTestFinished(async () => void (child.kill(), await Promise.all([exited, dispatcher.destroy()])));
  const origin = `https://127.0.0.1:${port}`;
  const health = async () =>
    (await dispatcher.request({ origin, path: '/health', method: 'GET' })).statusCode;
  await expect.poll(health).toBe(200);
  return { origin, dispatcher };
}
