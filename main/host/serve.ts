import { join } from 'node:path';
import { explainedFailure } from '../storage/database.ts';
import type { AgentSettings } from './agent-settings.ts';
import type { HostAddress } from './client.ts';
import type { ColonyAddress } from './colony/colony.ts';
import type { Host, HostOptions } from './host.ts';
import { openStorage } from './storage.ts';

export interface ServeOptions extends HostOptions {
  /** Skill folders to add and start. */
  folders?: string[];
  /** Lets a folder be a project, whose code then runs. */
  allowCode?: boolean;
  /** `false` leaves the agents that were running last time stopped. */
  resume?: boolean;
  /** The first folder's agent gets it, and the others follow, as do agents added later. 0 picks free ones. */
  port?: number;
  panelPort?: number;
  /** Where a TLS proxy serves the panel, such as `https://skep.example.com`. */
  panelOrigin?: string;
  /** The address that every agent listens on, until the host ends. */
  listen?: string;
  /** Turns the colony on until the host ends. Its queen then counts as the last of the folders' agents. */
  colony?: Partial<ColonyAddress>;
  /** For the folders' agents, or with no folders for every agent. They last until the host ends. */
  overrides?: Partial<AgentSettings>;
  /** Called with the host before any agent starts. */
  prepare?: (host: Host) => Promise<void>;
}

export interface Served {
  host: Host;
  address: HostAddress;
  ready: { panel: string; agents: { name: string; url?: string; did: string }[]; colony?: string };
  /** What was not done quite as asked. */
  warnings: string[];
}

/** A host with its control API and agents running. If a folder's agent cannot start, nothing is left running. */
export async function serve(options: ServeOptions): Promise<Served> {
  try {
    const storage = await openStorage(options);
    // Loading the rest of the host takes about as long as unlocking the vault, so the two overlap.
    const { startUp } = await import('./start-up.ts');
    return await startUp(options, storage);
  } catch (error) {
    // Damage in a table shows only once that table is read.
    throw explainedFailure(join(options.home, 'skep.db'), error);
  }
}
