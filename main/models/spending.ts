import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { KeyedLock, type Lock } from '../base/keyed-lock.ts';
import type { Database } from '../storage/database.ts';
import { type Setting, setting } from '../storage/settings-store.ts';
import { type ModelSpending, SpendingStore } from '../storage/spending-store.ts';
import type { Usage } from '../tasks/task.ts';
import type { Meter } from './chat-model.ts';
import { ModelError } from './failure.ts';
import { Holds } from './holds.ts';

const WAIT_MS = 100;

export const dailyCapSchema = z.number().min(0).max(1e6).nullable();

export interface SpendingToday {
  capUsd: number | null;
  spentUsd: number;
  models: ModelSpending[];
}

/** What the models have used today, by this computer's clock, and the owner's cap on it. */
export class Spending {
  readonly capUsd: Setting<number | null>;
  readonly #store: SpendingStore;
  readonly #holds: Holds;
  readonly #onSpend: () => void;
  /** What could not be written yet, by day. A full disk must cost neither a paid-for answer nor the cap. */
  readonly #unsaved = new Map<string, ModelSpending[]>();
  readonly #lock = new KeyedLock();

  constructor(database: Database, onSpend: () => void, acrossHosts?: Lock) {
    this.capUsd = setting(database, 'models.dailyCapUsd', dailyCapSchema.default(null));
    this.#store = new SpendingStore(database);
    this.#holds = new Holds(database, acrossHosts);
    this.#onSpend = onSpend;
  }

  async today(): Promise<SpendingToday> {
    const day = localDay();
    const models = await this.#lock.run('', async () => {
      await this.#save();
      return (this.#unsaved.get(day) ?? []).reduce(withSpending, await this.#store.on(day));
    });
    const spentUsd = models.reduce((sum, { costMicroUsd }) => sum + costMicroUsd, 0) / 1e6;
    return { capUsd: await this.capUsd.get(), spentUsd, models };
  }

  /** A model that is known to be free keeps working past the cap. */
  meter(model: string, isFree: boolean): Meter {
    return {
      admit: async (listedMicroUsd = 0, signal) => {
        if (isFree || (await this.capUsd.get()) === null) return undefined;
        return this.#lock.run('admission', () => this.#admit(model, listedMicroUsd, signal));
      },
      record: async (usage) => {
        await this.#record(model, isFree ? { costMicroUsd: 0, ...usage } : usage);
        this.#onSpend();
      },
    };
  }

  #record(model: string, { costMicroUsd, ...tokens }: Usage): Promise<void> {
    const day = localDay();
    const unpricedCalls = costMicroUsd === undefined ? 1 : 0;
    const call = { model, calls: 1, unpricedCalls, costMicroUsd: costMicroUsd ?? 0, ...tokens };
    return this.#lock.run('', () => {
      this.#unsaved.set(day, withSpending(this.#unsaved.get(day) ?? [], call));
      return this.#save();
    });
  }

  async #save(): Promise<void> {
    try {
      for (const [day, totals] of this.#unsaved) {
        for (; totals[0]; totals.shift()) await this.#store.add(day, totals[0]);
        this.#unsaved.delete(day);
      }
    } catch {
      // The next call or look at the totals tries again.
    }
  }

  /** Waits while the calls under way may use up the cap, since only their end tells whether they do. */
  async #admit(model: string, listedMicroUsd: number, signal?: AbortSignal): Promise<Disposable> {
    for (; ; await sleep(WAIT_MS, undefined, { signal })) {
      const used = (await this.today()).models.find((each) => each.model === model);
      const usualMicroUsd = used ? used.costMicroUsd / used.calls : 0;
      const likely = Math.ceil(Math.max(listedMicroUsd, usualMicroUsd));
      const hold = await this.#holds.take(likely, (held) => this.#hasRoom(held));
      if (hold) return hold;
    }
  }

  async #hasRoom(heldMicroUsd: number): Promise<boolean> {
    const { capUsd, spentUsd } = await this.today();
    if (capUsd === null) return true;
    if (spentUsd < capUsd) return spentUsd + heldMicroUsd / 1e6 < capUsd;
    throw new ModelError(
      'spending-cap',
      `Today's spending has reached the cap of $${capUsd}. Raise it in Settings, or wait until midnight.`,
    );
  }
}

function withSpending(totals: ModelSpending[], more: ModelSpending): ModelSpending[] {
  const before = totals.find(({ model }) => model === more.model);
  if (!before) return [...totals, more];
  return totals.with(totals.indexOf(before), {
    model: more.model,
    calls: before.calls + more.calls,
    unpricedCalls: before.unpricedCalls + more.unpricedCalls,
    inputTokens: before.inputTokens + more.inputTokens,
    outputTokens: before.outputTokens + more.outputTokens,
    costMicroUsd: before.costMicroUsd + more.costMicroUsd,
  });
}

function localDay(): string {
  // Swedish dates are written as ISO 8601.
  return new Date().toLocaleDateString('sv');
}
