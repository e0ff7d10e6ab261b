/** A table whose rows other hosts can change. `tasks` also tells of this host's own changes. */
export type Topic = 'agents' | 'callers' | 'identities' | 'settings' | 'skill_files' | 'tasks' | 'webhooks';

/** What a feature needs to know where several hosts serve one agent. */
export interface OtherHosts {
  /** Told which row changed. With no id, notices may have been missed, so any row may have. */
  hear(topic: Topic, listener: (id?: string) => unknown): Disposable;
  /** Keeps `duty` running on one host at a time. Another takes over when that one goes. */
  share(name: string, duty: Duty): AsyncDisposable;
  /** Throws the reason why a load balancer should pass this host by. */
  assertReady(): Promise<void>;
}

export interface Duty {
  start(): Promise<void>;
  stop(): Promise<void>;
}
