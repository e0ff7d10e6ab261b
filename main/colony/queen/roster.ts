import { randomUUID } from 'node:crypto';
import { SkepError, messageOf } from '../../base/errors.ts';
import { KeyedLock } from '../../base/keyed-lock.ts';
import { Listeners } from '../../base/listeners.ts';
import type { Log } from '../../base/log.ts';
import { newSecret } from '../../identity/secrets.ts';
import { hmac } from '../signing.ts';
import type { BeeSpec } from '../spec.ts';
import { Member, type MemberRecord, type MemberStore } from './member.ts';

const MOST_MEMBERS = 1000;
const MISSED_BEATS = 3;
const SLACK_MS = 5000;
const FORGET_MS = 3_600_000;

export type MemberChanges = Partial<
  Pick<MemberRecord, 'capabilities' | 'description' | 'tags' | 'slots' | 'timeoutMs'>
>;

/** Who belongs to a colony, and who can be given work now. */
export class Roster implements Disposable {
  /** A member came, went or changed what it offers. */
  readonly changed = new Listeners<[]>();
  /** A heartbeat or a task changed a member's figures. */
  readonly stirred = new Listeners<[]>();
  readonly #members = new Set<Member>();
  readonly #writes = new KeyedLock();
  readonly #token: string;
  readonly #log: Log;
  readonly #store?: MemberStore;

  constructor(token: string, log: Log, store?: MemberStore) {
    this.#token = token;
    this.#log = log;
    this.#store = store;
  }

  /** A stored member gets no work until it is heard from, since something else may have its port by now. */
  async restore(): Promise<void> {
    for (const stored of (await this.#store?.all()) ?? []) {
      const member = new Member(stored);
      this.#members.add(member);
      this.#forgetLater(member);
    }
  }

  all(): Member[] {
    return [...this.#members];
  }

  bySession(sessionToken: string): Member | undefined {
    const digest = hmac(this.#token, sessionToken);
    return this.all().find(({ record }) => record.sessionDigest === digest);
  }

  admit(spec: BeeSpec, endpoint: string): Promise<{ member: Member; sessionToken: string }> {
    return this.#writes.run('', async () => {
      const { identity, capabilities, constraints, security, heartbeat } = spec;
      const known = this.#formerSelf(identity.name, endpoint);
      if (!known && this.#members.size >= MOST_MEMBERS)
        throw new SkepError('colony-full', `The colony has ${MOST_MEMBERS} members. Forget some first.`);
      const sessionToken = newSecret('skep_st_');
      const record: MemberRecord = {
        id: known?.record.id ?? `agent_${randomUUID()}`,
        sessionDigest: hmac(this.#token, sessionToken),
        name: identity.name,
        description: identity.description,
        tags: identity.tags,
        capabilities,
        endpoint,
        auth: security.endpoint_auth?.type ?? 'none',
        slots: constraints.max_concurrent,
        timeoutMs: constraints.timeout_default * 1000,
        heartbeatMs: heartbeat.interval * 1000,
        joinedAt: Date.now(),
      };
      const stored = { record, secret: security.endpoint_auth?.secret };
      await this.#store?.put(stored);
      const member = Object.assign(known ?? new Member(stored), stored);
      this.#members.add(member);
      this.#log.info(`${record.name} joined from ${endpoint}, offering ${capabilities.join(', ')}.`);
      this.hear(member);
      this.changed.notify();
      return { member, sessionToken };
    });
  }

  hear(member: Member, problem?: string): void {
    member.lastHeartbeatAt = Date.now();
    clearTimeout(member.silence);
    const limitMs = member.record.heartbeatMs * MISSED_BEATS + SLACK_MS;
    member.silence = setTimeout(() => this.#lose(member, limitMs), limitMs);
    this.#mark(member, !problem, problem);
    this.stirred.notify();
  }

  /** Until its next heartbeat. */
  demote(member: Member, problem: string): void {
    if (this.#members.has(member)) this.#mark(member, false, problem);
  }

  update(member: Member, changes: MemberChanges): Promise<void> {
    return this.#writes.run('', async () => {
      if (!this.#members.has(member)) return;
      const record = { ...member.record, ...changes };
      await this.#store?.put({ record, secret: member.secret });
      member.record = record;
      this.changed.notify();
    });
  }

  /** Its tasks in flight go on: a bee that leaves finishes them first. */
  remove(member: Member): Promise<void> {
    return this.#writes.run('', async () => {
      clearTimeout(member.silence);
      this.#members.delete(member);
      this.changed.notify();
      await this.#store?.remove(member.record.id);
    });
  }

  [Symbol.dispose](): void {
    for (const { silence } of this.#members) clearTimeout(silence);
  }

  /** A bee that restarts gets a new port, so it is also known by its name and machine once it is offline. */
  #formerSelf(name: string, endpoint: string): Member | undefined {
    const { hostname } = new URL(endpoint);
    const members = this.all();
    return (
      members.find(({ record }) => record.endpoint === endpoint) ??
      members.find(({ record, online, lastHeartbeatAt }) => {
        // One that has not been heard since the queen started may be a twin whose heartbeat is on its way.
        const isGone = !online && lastHeartbeatAt !== undefined;
        return isGone && record.name === name && new URL(record.endpoint).hostname === hostname;
      })
    );
  }

  #lose(member: Member, silentMs: number): void {
    const problem = `It has sent no heartbeat for ${silentMs / 1000} s.`;
    this.#mark(member, false, problem);
    for (const { hangUp } of member.flights.values()) hangUp.abort(new Error(problem));
    this.#forgetLater(member);
  }

  #forgetLater(member: Member): void {
    member.silence = setTimeout(() => {
      this.remove(member).catch((error) => this.#log.warn(messageOf(error)));
    }, FORGET_MS);
  }

  #mark(member: Member, online: boolean, problem: string | undefined): void {
    member.problem = problem;
    if (member.online === online) return;
    member.online = online;
    if (problem) this.#log.warn(`${member.record.name} is offline. ${problem}`);
    this.changed.notify();
  }
}
