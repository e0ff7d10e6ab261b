// How the benchmark sends one echo task to each kind of agent. A task counts only once its result is checked.
import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';

export interface Caller {
  echo(text: string): Promise<void>;
  close(): Promise<void>;
}

export type Sign = (body: string) => Record<string, string>;

export function freshText(bytes = 200) {
  return randomBytes(bytes / 2).toString('hex');
}

function jsonRpc(url: string, headers: Record<string, string>, sign?: Sign) {
  const pool = new Pool(url);
  const call = async (method: string, params: unknown) => {
    const body = JSON.stringify({ jsonrpc: '2.0', id: randomUUID(), method, params });
    const all = { 'content-type': 'application/json', ...headers, ...sign?.(body) };
    const response = await pool.request({ path: '/', method: 'POST', headers: all, body });
    const reply = JSON.parse(await response.body.text());
    if (!reply.result) throw new Error(`${url} refused ${method}: ${JSON.stringify(reply).slice(0, 300)}`);
    return reply.result;
  };
  return { call, close: () => pool.close() };
}

function check(task: { artifacts?: { parts: { text?: string }[] }[] }, text: string) {
  if (task.artifacts?.[0]?.parts[0]?.text !== text)
    throw new Error(`Wrong result: ${JSON.stringify(task).slice(0, 300)}`);
}

/** A blocking A2A 1.0 `SendMessage`. */
export function a2aCaller(url: string, sign?: Sign): Caller {
  const { call, close } = jsonRpc(url, { 'a2a-version': '1.0' }, sign);
  return {
    close,
    async echo(text) {
      const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }] };
      check((await call('SendMessage', { message })).task, text);
    },
  };
}

/** Bindu never blocks, so its caller sends and then asks. */
export function binduCaller(url: string): Caller {
  const { call, close } = jsonRpc(url, {});
  return {
    close,
    async echo(text) {
      const ids = { messageId: randomUUID(), taskId: randomUUID(), contextId: randomUUID() };
      const message = { ...ids, kind: 'message', role: 'user', parts: [{ kind: 'text', text }] };
      await call('message/send', { message, configuration: { acceptedOutputModes: ['text/plain'] } });
      for (;;) {
        const task = await call('tasks/get', { taskId: ids.taskId });
        if (!['submitted', 'working'].includes(task.status.state)) return check(task, text);
        await sleep(20);
      }
    },
  };
}

export async function tasksPerSecond(caller: Caller, seconds: number, clients = 32) {
  const began = performance.now();
  let count = 0;
  const client = async () => {
    for (; performance.now() - began < seconds * 1000; count++) await caller.echo(freshText());
  };
  await Promise.all(Array.from({ length: clients }, client));
  return count / ((performance.now() - began) / 1000);
}
