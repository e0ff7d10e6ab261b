import * as fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { AccessStore } from '../../main/storage/access-store.ts';
import { AgentStore } from '../../main/storage/agent-store.ts';
import { LogStore } from '../../main/storage/log-store.ts';
import { RemoteStore } from '../../main/storage/remote-store.ts';
import { setting } from '../../main/storage/settings-store.ts';
import { SkillStore } from '../../main/storage/skill-store.ts';
import { SpendingStore } from '../../main/storage/spending-store.ts';
import { TaskIndex } from '../../main/storage/task-index.ts';
import { VitalsStore } from '../../main/storage/vitals-store.ts';
import { DATABASES, emptyStorage } from '../support/databases.ts';
import { startEngine } from '../support/engine.ts';
import { callerId, say } from '../tasks/held-runner.ts';

const NOW = 1_800_000_000_000;

describe.each(DATABASES)('on %s', (kind) => {
  let storage: Awaited<ReturnType<typeof emptyStorage>>;
  beforeEach(async (context) => void (storage = await emptyStorage(kind, context)));

  async function finish(...texts: string[]) {
    const { engine } = await startEngine({ store: storage.store, scheduler: storage.scheduler });
    const tasks = [];
    for (const text of texts) tasks.push(await engine.settled(await engine.submit(say(text))));
    return { engine, tasks };
  }

  test('any text reads back as it was stored, also as a key', async () => {
    const store = new SkillStore(storage.database);
    const text = fc.string({ unit: fc.constantFrom('\0', '\uffff', '0', '1', "'", '\\', '%', '蜂', '🐝') });
    await fc.assert(
      fc.asyncProperty(text, text, async (folder, draft) => {
        await store.keepDraft(folder, { path: 'a', text: draft, base: null });
        expect(await store.drafts(folder)).toEqual([{ path: 'a', text: draft, base: null }]);
      }),
      { seed: 10, numRuns: 60 },
    );
  });

  test('tasks are found by word, phrase, Chinese and id', async () => {
    const long = Array.from({ length: 150_000 }, (_, index) => index.toString(36)).join(' ');
    const { tasks } = await finish(
      'The Café opens',
      'see bee-keeping.org/hive',
      '蜜蜂采蜜',
      '蜂蜜 keeping bee',
      long,
    );
    const index = new TaskIndex(storage.store);
    const found = async (search: string) =>
      (await index.list({ search, limit: 10 })).map(({ key }) => tasks.findIndex((task) => task.key === key));
    expect(await found('OPENS cafe')).toEqual([0]);
    expect(await found('keeping')).toEqual([3, 1]);
    expect(await found('bee-keeping')).toEqual([1]);
    expect(await found('蜜蜂')).toEqual([2]);
    expect(await found('zz0 zz1')).toEqual([4]);
    expect(await found(tasks[1]!.id)).toEqual([1]);
    for (const search of ['"', "' or 1", '%', '!:&|(', '\0']) expect(await found(search)).not.toContain(0);
    expect(await index.list({ before: tasks[1]!.key, limit: 10 })).toMatchObject([{ key: tasks[0]!.key }]);
  });

  test('tasks page without a gap, and deleting them frees their message ids', async () => {
    const { engine, tasks } = await finish('a', 'b', 'c');
    const page = await engine.list(callerId, { states: ['completed'] }, { limit: 2 });
    expect([...page, ...(await engine.list(callerId, {}, { after: page[1], limit: 2 }))]).toEqual(
      tasks.toReversed(),
    );
    expect(await engine.list(callerId, { states: [] }, { limit: 2 })).toEqual([]);
    expect(await storage.store.deleteFinishedBefore(Date.now() + 1000)).toBe(3);
    const again = await engine.submit({ callerId, message: tasks[0]!.history[0]! });
    expect(again.key).toBeGreaterThan(tasks[2]!.key);
  });

  test('logs are searched as plain text, paged and pruned', async () => {
    const store = new LogStore(storage.database);
    await store.append(
      ['100% DONE', '100 done', 'a\0b'].map((text) => ({ source: 'host', at: NOW, level: 'info', text })),
    );
    expect(await store.read({ search: '0% done', limit: 9 })).toMatchObject([{ at: NOW, text: '100% DONE' }]);
    await store.keepNewest('host', 2);
    const [first, ...rest] = await store.read({ limit: 9 });
    expect(rest).toMatchObject([{ text: 'a\0b' }]);
    expect(await store.read({ after: first!.id, limit: 9 })).toEqual(rest);
    await store.append(['蜜蜂', '蜂'].map((text) => ({ source: 'host', at: NOW, level: 'info', text })));
    await store.keepNewestBytes('host', 9);
    expect(await store.read({ limit: 9 })).toMatchObject([{ text: '蜜蜂' }, { text: '蜂' }]);
  });

  test('vitals and spending add up to numbers', async () => {
    const vitals = new VitalsStore(storage.database);
    const minute = { latencyMs: 0.1, misses: 1, restarts: 0, finished: 2, queued: 3, memoryBytes: 5e9 };
    for (const at of [NOW, NOW + 1]) await vitals.append('a', { ...minute, at });
    expect(await vitals.read('a', 0, 60_000)).toEqual([{ ...minute, at: NOW, misses: 2, finished: 4 }]);

    const spending = new SpendingStore(storage.database);
    const call = {
      model: 'm',
      calls: 1,
      unpricedCalls: 0,
      inputTokens: 3e9,
      outputTokens: 1,
      costMicroUsd: 7,
    };
    await Promise.all([spending.add('day', call), spending.add('day', call)]);
    expect(await spending.on('day')).toMatchObject([{ calls: 2, inputTokens: 6e9, costMicroUsd: 14 }]);
  });

  test('a request is claimed once, and records are replaced in place', async () => {
    const { database } = storage;
    const access = new AccessStore(database);
    const claims = await Promise.all([1, 2, 3].map(() => access.claimRequest('hash', Date.now() + 1000)));
    expect(claims.filter(Boolean)).toHaveLength(1);
    await access.addToken({ hash: 'h', clientId: 'c', scopes: [], expiresAt: 9e12 });
    expect((await access.liveTokens()).get('c')).toEqual({ count: 1, expiresAt: 9e12 });

    const agents = new AgentStore(database);
    const agent = {
      id: 'a',
      name: 'a',
      did: 'd',
      skills: [],
      settings: {},
      wantedRunning: true,
      createdAt: NOW,
    };
    for (const name of ['a', 'b']) await agents.save({ ...agent, name });
    expect(await agents.all()).toEqual([{ ...agent, name: 'b' }]);

    const remotes = new RemoteStore(database);
    for (const id of ['first', 'second'])
      expect(await remotes.put({ id, url: 'u', profile: id })).toBe('first');
    const stored = setting(database, 'name', z.string());
    for (const value of ['a', '\0']) await stored.set(value);
    expect(await stored.get()).toBe('\0');
  });
});
