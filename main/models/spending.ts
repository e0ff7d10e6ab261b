import { z } from 'zod';
import type { Database } from '../storage/database.ts';
import { type Setting, setting } from '../storage/settings-store.ts';
import { type ModelSpending, SpendingStore } from '../storage/spending-store.ts';
import type { Meter } from './chat-model.ts';
import { ModelError } from './failure.ts';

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
  readonly #onSpend: () => void;

  constructor(database: Database, onSpend: () => void) {
    this.capUsd = setting(database, 'models.dailyCapUsd', dailyCapSchema.default(null));
    this.#store = new SpendingStore(database);
    this.#onSpend = onSpend;
  }

  async today(): Promise<SpendingToday> {
    const models = await this.#store.on(localDay());
    const spentUsd = models.reduce((sum, { costMicroUsd }) => sum + costMicroUsd, 0) / 1e6;
    return { capUsd: await this.capUsd.get(), spentUsd, models };
  }

  /** A model that is known to be free keeps working past the cap. */
  meter(model: string, isFree: boolean): Meter {
    return {
      admit: () => (isFree ? Promise.resolve() : this.#refusePastCap()),
      record: async (usage) => {
        await this.#store.add(localDay(), model, isFree ? { costMicroUsd: 0, ...usage } : usage);
        this.#onSpend();
      },
    };
  }

  async #refusePastCap(): Promise<void> {
    const { capUsd, spentUsd } = await this.today();
    if (capUsd === null || spentUsd < capUsd) return;
    throw new ModelError(
      'spending-cap',
      `Today's spending has reached the cap of $${capUsd}. Raise it in Settings, or wait until midnight.`,
    );
  }
}

function localDay(): string {
  // Swedish dates are written as ISO 8601.
  return new Date().toLocaleDateString('sv');
}
