import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { KeyedLock, type Lock } from '../base/keyed-lock.ts';
import type { Database } from '../storage/database.ts';
import { type Setting, setting } from '../storage/settings-store.ts';

/** What a host that has crashed was holding is free again after this long. */
const LEASE_MS = 30_000;

const byHostSchema = z.record(z.string(), z.object({ microUsd: z.number(), until: z.number() })).default({});
type ByHost = z.infer<typeof byHostSchema>;

/** The money that is set aside for the model calls under way, on this host and on those that share its database. */
export class Holds {
  readonly #hostId = randomUUID();
  readonly #lock: Lock;
  readonly #byHost?: Setting<ByHost>;
  #own = 0;
  #renewal?: NodeJS.Timeout;

  constructor(database: Database, acrossHosts?: Lock) {
    this.#lock = acrossHosts ?? new KeyedLock();
    this.#byHost = acrossHosts && setting(database, 'models.holds', byHostSchema);
  }

  /** Sets `microUsd` aside until the result is disposed, if `hasRoom` with all that is held already. */
  take(
    microUsd: number,
    hasRoom: (heldMicroUsd: number) => Promise<boolean>,
  ): Promise<Disposable | undefined> {
    return this.#lock.run('model spending', async () => {
      const others = await this.#ofOthers();
      if (!(await hasRoom(Object.values(others).reduce((sum, held) => sum + held.microUsd, this.#own))))
        return;
      await this.#publish(others, this.#own + microUsd);
      this.#own += microUsd;
      return {
        [Symbol.dispose]: () => {
          this.#own -= microUsd;
          this.#renew();
        },
      };
    });
  }

  async #ofOthers(): Promise<ByHost> {
    const stored = Object.entries((await this.#byHost?.get()) ?? {});
    return Object.fromEntries(stored.filter(([id, { until }]) => id !== this.#hostId && until > Date.now()));
  }

  async #publish(others: ByHost, microUsd: number): Promise<void> {
    if (!this.#byHost) return;
    clearTimeout(this.#renewal);
    if (microUsd > 0) this.#renewal = setTimeout(() => this.#renew(), LEASE_MS / 3).unref();
    await this.#byHost.set({ ...others, [this.#hostId]: { microUsd, until: Date.now() + LEASE_MS } });
  }

  #renew(): void {
    this.#lock
      .run('model spending', async () => this.#publish(await this.#ofOthers(), this.#own))
      // While the database is away, the lease runs out by itself.
      .catch(() => undefined);
  }
}
