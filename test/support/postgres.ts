import { execFile, execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { freePort } from '../../main/base/listen.ts';
import { findProgram } from './programs.ts';

export const INITDB = findProgram('initdb') ?? globSync('/usr/lib/postgresql/*/bin/initdb').at(-1);
export const HOW_TO_GET_POSTGRES = 'install PostgreSQL 13 or later, and put initdb on the PATH';

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export async function query(url: string, text: string) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** A server of its own, in a scratch folder and on a free port. */
export async function startPostgres(initdb: string, { fsync = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'skep-postgres-'));
  const user = account();
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const data = join(folder, 'data');
  await promisify(execFile)(
    initdb,
    ['-D', data, '-U', 'skep', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    options,
  );
  const port = await freePort('127.0.0.1');
  const urlOf = (name: string) => `postgres://skep@127.0.0.1:${port}/${name}`;
  let server: ChildProcess | undefined;

  async function start() {
    const settings = [
      `port=${port}`,
      'listen_addresses=127.0.0.1',
      'unix_socket_directories=',
      `fsync=${fsync}`,
    ];
    const args = ['-D', data, ...settings.flatMap((setting) => ['-c', setting])];
    const child = (server = spawn(join(dirname(initdb), 'postgres'), args, { ...options, stdio: 'ignore' }));
    while (!(await query(urlOf('postgres'), 'select 1').catch(() => undefined))) {
      if (child.exitCode !== null) throw new Error(`PostgreSQL ended with code ${child.exitCode}.`);
      await sleep(50);
    }
  }

  /** As in a crash: connections break, and the next start replays the log. */
  async function stop() {
    const child = server;
    server = undefined;
    if (child?.kill('SIGQUIT')) await once(child, 'exit');
  }

  await start();
  return {
    start,
    stop,
    async createDatabase() {
      const name = `skep_${randomUUID().slice(0, 8)}`;
      await query(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
