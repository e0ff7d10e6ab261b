import { agentSettingsSchema, type AgentSettings } from './agent-settings.ts';

type Stored = Record<string, unknown>;
type Overrides = Partial<AgentSettings>;

/** An agent's stored settings under the command line's, which last as long as this host. A wrong value throws. */
export class SettingLayers {
  readonly stored: Stored;
  readonly inForce: AgentSettings;
  readonly #overrides: Overrides;

  constructor(stored: Stored, overrides: Overrides = {}) {
    this.stored = stored;
    this.#overrides = overrides;
    this.inForce = agentSettingsSchema.parse({ ...stored, ...overrides });
  }

  over(stored: Stored): SettingLayers {
    return new SettingLayers(stored, this.#overrides);
  }

  /** The owner's own change also ends an override of that setting. `null` brings a default back. */
  changed(changes: Stored): SettingLayers {
    return new SettingLayers(
      keep({ ...this.stored, ...changes }, (_, value) => value !== null && value !== undefined),
      keep(this.#overrides, (name) => !(name in changes)),
    );
  }

  overridden(overrides: Overrides): SettingLayers {
    return new SettingLayers(this.stored, { ...this.#overrides, ...overrides });
  }

  /** Takes back `overrides`, which were laid over `before`. What the owner has changed since then stays. */
  lifted(overrides: Overrides, before: SettingLayers): SettingLayers {
    const earlier = before.#overrides;
    const stands = (name: string): boolean =>
      name in this.#overrides && (name in earlier || !(name in overrides));
    return new SettingLayers(this.stored, keep({ ...this.#overrides, ...earlier }, stands));
  }
}

function keep(settings: Stored, wanted: (name: string, value: unknown) => boolean): Stored {
  return Object.fromEntries(Object.entries(settings).filter(([name, value]) => wanted(name, value)));
}
