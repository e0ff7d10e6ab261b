import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { McpServers } from '../../main/models/tools/mcp-servers.ts';
import { runScriptTool } from '../../main/models/tools/run-script.ts';
import { survivors } from '../support/processes.ts';
import { findProgram, need } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { calculator } from './fixtures/mcp-tools.ts';
import { openStores } from './set-up.ts';

const context = { signal: new AbortController().signal, maxTokens: 1000 };

function putKeyInEnvironment() {
  vi.stubEnv('OPENROUTER_API_KEY', 'sk-private');
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe('a script', () => {
  const run = (path: string, source: string, input = {}, timeLimitMs?: number) =>
    runScriptTool(scratchFolder({ [path]: source }), timeLimitMs).call({ path, ...input }, context);

  it('gets its arguments as text, and its input', async (test) => {
    need(test, findProgram('python3'), 'Install Python 3.');
    const input = { args: ['$(echo a); b', '蜂'], stdin: 'in' };
    const output = await run('a.py', 'import sys\nprint(sys.argv[1:], sys.stdin.read())', input);
    expect(output).toBe("['$(echo a); b', '蜂'] in\n");
  });

  it('sees no secrets', async () => {
    putKeyInEnvironment();
    const env = await run('a.js', 'console.log(process.env)');
    expect(env).toContain('PATH');
    expect(env).not.toContain('sk-private');
  });

  it('fails with its exit code and its complaint', async () => {
    await expect(run('a.sh', 'echo No such page >&2; exit 3')).rejects.toThrow(
      'a.sh exited with code 3.\nNo such page',
    );
    await expect(run('a.md', '')).rejects.toThrow('a.md is not a script');
  });

  it('has its output capped', async () => {
    const output = await run('a.js', 'console.log("x".repeat(1e7))');
    expect(output).toBe(`${'x'.repeat(65536)}\n[Further output was dropped.]`);
  });

  it('is stopped at its time limit', async () => {
    await expect(run('a.sh', 'sleep 600', {}, 100)).rejects.toThrow('passed its time limit of 0.1 s');
  });

  it('ends with its children when the task is canceled', async () => {
    const folder = scratchFolder({ 'a.sh': 'sleep 600 & echo $! >new; mv new pid; wait' });
    const cancel = new AbortController();
    const running = runScriptTool(folder).call({ path: 'a.sh' }, { ...context, signal: cancel.signal });
    await expect.poll(() => existsSync(join(folder, 'pid'))).toBe(true);
    cancel.abort();
    await expect(running).rejects.toThrow('a.sh was ended');
    await expect.poll(() => survivors([Number(readFileSync(join(folder, 'pid'), 'utf8'))])).toEqual([]);
  });
});

describe('an MCP server', () => {
  const program = (...args: string[]) => ({ transport: 'stdio' as const, command: process.execPath, args });
  const stdio = program(join(import.meta.dirname, 'fixtures/mcp-stdio.ts'));

  async function setUp() {
    const { database, vault } = await openStores();
    const servers = new McpServers(database, vault);
    onTestFinished(() => servers.close());
    const call = async (id: string, name: string, input = {}) =>
      (await servers.tools(id)).find((tool) => tool.name === `calc_${name}`)!.call(input, context);
    return { servers, call };
  }

  it('serves tools over stdio, with only its own secrets, until it is removed', async () => {
    putKeyInEnvironment();
    const { servers, call } = await setUp();
    const { id } = await servers.add({ name: 'calc', address: stdio, secrets: { CALC_TOKEN: 'its own' } });
    expect((await servers.tools(id))[0]).toMatchObject({
      name: 'calc_divide',
      parameters: { required: ['a', 'b'] },
    });
    expect(await call(id, 'divide', { a: 9, b: 2 })).toBe('4.5');
    await expect(call(id, 'divide', { a: 9, b: 0 })).rejects.toThrow('Division by zero');

    const { pid, env } = JSON.parse(await call(id, 'about'));
    expect([env.CALC_TOKEN, env.OPENROUTER_API_KEY]).toEqual(['its own', undefined]);
    expect(await servers.list()).toEqual([{ id, name: 'calc', address: stdio, secretNames: ['CALC_TOKEN'] }]);
    await servers.remove(id);
    await expect.poll(() => survivors([pid])).toEqual([]);
    expect(await servers.tools(id)).toEqual([]);
  });

  it('starts again after a crash', async () => {
    const { servers, call } = await setUp();
    const { id } = await servers.add({ name: 'calc', address: stdio, secrets: {} });
    await expect(call(id, 'crash')).rejects.toThrow('Connection closed');
    expect(await call(id, 'divide', { a: 1, b: 4 })).toBe('0.25');
  });

  it.each([
    [program('-e', 'console.error("Bad token", process.env.TOKEN)'), 'Bad token [key]'],
    [{ ...stdio, command: 'skep-no-such-program' }, 'was not found'],
  ])('is not saved when %j fails, and says why', async (address, reason) => {
    const { servers } = await setUp();
    await expect(servers.add({ name: 'calc', address, secrets: { TOKEN: 'sk-private' } })).rejects.toThrow(
      reason,
    );
    expect(await servers.list()).toEqual([]);
  });

  it('serves tools over HTTP, with its headers, across a restart', async () => {
    const newSession = async () => {
      const transport = new NodeStreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
      });
      await calculator().connect(transport);
      return transport;
    };
    let session = await newSession();
    const http = createServer((request, response) => {
      if (request.headers.authorization === 'Bearer letmein') void session.handleRequest(request, response);
      else response.writeHead(403).end('Wrong token');
    });
    await once(http.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => http.close().closeAllConnections());
    const address = {
      transport: 'http' as const,
      url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
    };

    const { servers, call } = await setUp();
    await expect(servers.add({ name: 'calc', address, secrets: {} })).rejects.toThrow('Wrong token');
    const { id } = await servers.add({ name: 'calc', address, secrets: { Authorization: 'Bearer letmein' } });
    expect(await call(id, 'divide', { a: 9, b: 3 })).toBe('3');
    session = await newSession();
    expect(await call(id, 'divide', { a: 8, b: 4 })).toBe('2');
  });
});
