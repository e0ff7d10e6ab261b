import type { WireEvent, WireMessage } from '../wire.ts';

/** One dialect's calls. Replies come back in A2A 0.3's form. */
export interface Transport {
  /** Returns without waiting for the work, where the agent allows that. */
  send(message: WireMessage, signal?: AbortSignal): Promise<WireEvent>;
  get(taskId: string, signal?: AbortSignal): Promise<WireEvent>;
  cancel(taskId: string): Promise<WireEvent>;
  /** Absent where the agent must be polled. */
  streams?: {
    send(message: WireMessage, signal?: AbortSignal): AsyncIterable<WireEvent>;
    subscribe(taskId: string, signal?: AbortSignal): AsyncIterable<WireEvent>;
  };
}
