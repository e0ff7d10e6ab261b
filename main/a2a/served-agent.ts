import type { IncomingMessage } from 'node:http';
import type { Log } from '../base/log.ts';
import type { OtherHosts } from '../base/other-hosts.ts';
import type { Access } from '../identity/access.ts';
import type { Scope } from '../identity/caller.ts';
import type { Identity } from '../identity/identity.ts';
import type { Vault } from '../identity/vault.ts';
import type { Skill } from '../skills/skill.ts';
import type { Database } from '../storage/database.ts';
import type { TaskEngine } from '../tasks/engine.ts';
import type { TaskStore } from '../tasks/store.ts';
import type { Message, Metadata, Task } from '../tasks/task.ts';
import type { Reply } from './http.ts';
import type { EdgeSettings } from './settings.ts';

/** A skill as callers see it. An agent written in code has no folder, so only the names are required. */
export type ServedSkill = Pick<Skill, 'id' | 'name' | 'description'> &
  Partial<
    Pick<Skill, 'version' | 'tags' | 'examples' | 'inputModes' | 'outputModes' | 'fields' | 'definition'>
  >;

/** What the edge needs of an agent. Each field is read at each use, so a getter makes it live. */
export interface ServedAgent {
  readonly id: string;
  readonly name: string;
  /** The first skill's, unless given. */
  readonly description?: string;
  /** The first skill's, unless given. */
  readonly version?: string;
  readonly createdAt: number;
  readonly identity: Identity;
  readonly skills: ServedSkill[];
  readonly settings: EdgeSettings;
  readonly engine: TaskEngine;
  readonly taskStore: Pick<TaskStore, 'eventsAfter'>;
  readonly access: Access;
  /** Holds the webhooks. */
  readonly database: Database;
  /** Holds the key that seals them. */
  readonly vault: Pick<Vault, 'sealingKey'>;
  readonly log: Log;
  readonly plugins: EdgePlugin[];
  /** Set where several hosts serve the agent. */
  readonly otherHosts?: OtherHosts;
}

export interface RouteRequest {
  request: IncomingMessage;
  body: Buffer;
  query: URLSearchParams;
  /** What the path's groups matched, decoded. */
  captures: string[];
  /** The agent's address as this caller knows it, with no closing slash. */
  baseUrl: string;
  /** Set on a route that has a `scope`. */
  callerId?: string;
}

export interface Route {
  method: 'GET' | 'POST';
  path: string | RegExp;
  /** What a caller must be allowed. A route without a scope is public. */
  scope?: Scope;
  handle(request: RouteRequest): Reply | Promise<Reply>;
}

export interface CardExtension {
  uri: string;
  description: string;
  required?: boolean;
  params?: Metadata;
}

export interface Work {
  request: IncomingMessage;
  baseUrl: string;
  callerId: string;
  message: Message;
  /** Before the message joins it. A new task's `sequence` is 0. */
  task: Task;
  /** Runs if the message is not stored after all. */
  undo: AsyncDisposableStack;
}

export interface Admission {
  /** Joins the task's metadata. */
  metadata?: Metadata;
  /** Join the response's headers. */
  headers?: Record<string, string>;
}

export interface EdgePlugin {
  routes?: Route[];
  cardExtensions?(): CardExtension[];
  /** Sees each new message, in every dialect, before anything is stored. It refuses by throwing a `Refusal`. */
  admit?(work: Work): Promise<Admission | undefined>;
}
