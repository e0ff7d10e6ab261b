import { z } from 'zod';
import type { Credentials } from '../signing.ts';
import { capabilitiesSchema } from '../spec.ts';

/** What outlasts a restart. The endpoint's secret is kept apart. */
export const memberRecordSchema = z.object({
  id: z.string(),
  /** The session token under the colony's token, so a new colony token ends every session. */
  sessionDigest: z.string(),
  name: z.string(),
  description: z.string(),
  tags: z.array(z.string()),
  capabilities: capabilitiesSchema,
  endpoint: z.string(),
  auth: z.enum(['hmac', 'bearer', 'none']),
  slots: z.number(),
  timeoutMs: z.number(),
  heartbeatMs: z.number(),
  joinedAt: z.number(),
});
export type MemberRecord = z.infer<typeof memberRecordSchema>;

export interface StoredMember {
  record: MemberRecord;
  secret?: string;
}

export interface MemberStore {
  all(): Promise<StoredMember[]>;
  put(member: StoredMember): Promise<void>;
  remove(id: string): Promise<void>;
}

/** A task that a bee is working on. */
export interface Flight {
  capability: string;
  onProgress(text: string): void;
  /** Gives up on the bee's answer. */
  hangUp: AbortController;
}

export interface MemberSummary extends Omit<MemberRecord, 'sessionDigest'> {
  online: boolean;
  /** Why it gets no tasks, where silence is not the reason. */
  problem?: string;
  lastHeartbeatAt?: number;
  /** The capability of each task in flight. */
  working: string[];
  completed: number;
  failed: number;
}

/** A bee, as its queen knows it. */
export class Member implements StoredMember {
  record: MemberRecord;
  secret?: string;
  online = false;
  problem?: string;
  lastHeartbeatAt?: number;
  /** By the task id that the bee was given. */
  readonly flights = new Map<string, Flight>();
  /** The number of its latest dispatch among all members', so that equals take turns. */
  turn = 0;
  completed = 0;
  failed = 0;
  /** Runs out when it has been silent for too long. */
  silence?: NodeJS.Timeout;

  constructor({ record, secret }: StoredMember) {
    this.record = record;
    this.secret = secret;
  }

  /** Counted by the queen, as a heartbeat's figure is seconds old. */
  get load(): number {
    return this.flights.size / this.record.slots;
  }

  get credentials(): Credentials | undefined {
    const { auth } = this.record;
    return auth === 'none' ? undefined : { type: auth, secret: this.secret ?? '' };
  }

  offers(capability: string): boolean {
    return this.record.capabilities.includes(capability);
  }

  summary(): MemberSummary {
    const { sessionDigest, ...record } = this.record;
    const { online, problem, lastHeartbeatAt, completed, failed } = this;
    const working = [...this.flights.values()].map(({ capability }) => capability);
    return { ...record, online, problem, lastHeartbeatAt, working, completed, failed };
  }
}
