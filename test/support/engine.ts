import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { LIMITS } from '../../main/base/limits.ts';
import { echoRunner } from '../../main/runners/echo.ts';
import { openDatabase } from '../../main/storage/database.ts';
import { LocalTaskStore } from '../../main/storage/local-task-store.ts';
import type { SqlTaskStore } from '../../main/storage/task-store.ts';
import { TaskEngine, type EngineOptions, type TaskLimits } from '../../main/tasks/engine.ts';
import type { Message } from '../../main/tasks/task.ts';
import { scratchFolder } from './scratch.ts';

export async function scratchDatabase(file = join(scratchFolder(), 'skep.db')) {
  const database = await openDatabase(file);
  onTestFinished(() => database.destroy());
  return database;
}

type Options = Partial<Omit<EngineOptions, 'limits' | 'store'>> & {
  limits?: Partial<TaskLimits>;
  store?: SqlTaskStore;
};

/** A running engine on a real database, stopped when the test ends. */
export async function startEngine({ limits, ...options }: Options = {}) {
  const store = options.store ?? (await LocalTaskStore.open(await scratchDatabase()));
  const engine = new TaskEngine({
    agentId: 'agent',
    runner: echoRunner,
    ...options,
    store,
    limits: () => ({
      concurrency: LIMITS.concurrentTasks,
      queued: LIMITS.queuedTasks,
      queuedBytes: LIMITS.queuedBytes,
      timeoutMs: LIMITS.taskTimeoutMs,
      retries: 0,
      ...limits,
    }),
  });
  await engine.recover();
  await engine.start();
  onTestFinished(() => engine.stop());
  return { engine, store };
}

export function userMessage(text: string, extra: Partial<Message> = {}): Message {
  return { messageId: randomUUID(), role: 'user', parts: [{ kind: 'text', text }], ...extra };
}
