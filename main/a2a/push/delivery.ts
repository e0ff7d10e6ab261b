import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '../../base/errors.ts';
import type { StoredWebhook, WebhookStore } from '../../storage/webhook-store.ts';
import { isFinal } from '../../tasks/task.ts';
import { guardedFetch } from '../outbound.ts';
import type { ServedAgent } from '../served-agent.ts';
import type { Webhook } from '../wire.ts';
import { headersOf, notificationsOf } from './notifications.ts';

const POST_TIMEOUT_MS = 15_000;
/** The waits double from the first to the longest, which makes about two hours in all. */
const RETRY = { firstMs: 500, longestMs: 10 * 60_000, attempts: 22 };

export interface DeliveryTools {
  agent: ServedAgent;
  store: WebhookStore<Webhook>;
  /** Runs a request when one of the agent's outgoing slots is free. */
  inTurn: <Result>(work: () => Promise<Result>) => Promise<Result>;
}

/** Sends one webhook its task's events in order, at least once each. */
export class Delivery {
  readonly #tools: DeliveryTools;
  readonly #webhook: StoredWebhook<Webhook>;
  readonly #stopping = new AbortController();
  readonly #onFinished: () => void;
  #work = Promise.resolve();
  #awake = false;

  constructor(tools: DeliveryTools, webhook: StoredWebhook<Webhook>, onFinished: () => void) {
    this.#tools = tools;
    this.#webhook = webhook;
    this.#onFinished = onFinished;
  }

  /** Tells it that there may be new events. */
  wake(): void {
    if (this.#awake) return;
    this.#awake = true;
    this.#work = this.#work
      .then(() => {
        this.#awake = false;
        return this.#catchUp();
      })
      .catch((error) => {
        if (codeOf(error) === 'task-not-found') this.#onFinished();
        else if (!this.#stopping.signal.aborted)
          this.#tools.agent.log.error(`A webhook stalled: ${messageOf(error)}`);
      });
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#work;
  }

  async #catchUp(): Promise<void> {
    const { agent, store } = this.#tools;
    const webhook = this.#webhook;
    while (!webhook.finished && !this.#stopping.signal.aborted) {
      const task = await agent.engine.get(webhook.callerId, webhook.taskId);
      if (task.sequence <= webhook.cursor && !isFinal(task.state)) return;
      // Events are numbered without gaps, so these are just the ones that `task` already shows.
      const events = await agent.taskStore.eventsAfter(
        task.key,
        webhook.cursor,
        task.sequence - webhook.cursor,
      );
      const notifications = notificationsOf(webhook.dialect, task, events, webhook.sent);
      let reachable = true;
      for (const notification of notifications) reachable &&= await this.#post(JSON.stringify(notification));
      webhook.cursor = task.sequence;
      webhook.sent += notifications.length;
      webhook.finished = isFinal(task.state);
      await store.advance(webhook.taskKey, webhook.config.id, webhook);
    }
    if (webhook.finished) this.#onFinished();
  }

  /** Returns false once it has given up. */
  async #post(body: string): Promise<boolean> {
    const { agent, inTurn } = this.#tools;
    const { signal } = this.#stopping;
    const subject = `The webhook at ${new URL(this.#webhook.config.url).origin} for task ${this.#webhook.taskId}`;
    for (let attempt = 1; ; attempt++) {
      try {
        await inTurn(() => this.#postOnce(body));
        return true;
      } catch (error) {
        signal.throwIfAborted();
        if (attempt === RETRY.attempts || codeOf(error) === 'private-address') {
          agent.log.error(`${subject} is given up: ${messageOf(error)}`);
          return false;
        }
        const waitMs = Math.min(RETRY.firstMs * 2 ** (attempt - 1), RETRY.longestMs);
        agent.log.warn(`${subject} will be tried again in ${waitMs / 1000} s: ${messageOf(error)}`);
        await sleep(waitMs, undefined, { signal });
      }
    }
  }

  async #postOnce(body: string): Promise<void> {
    const { dialect, config } = this.#webhook;
    const signal = AbortSignal.any([this.#stopping.signal, AbortSignal.timeout(POST_TIMEOUT_MS)]);
    // A redirect is not followed: it would take the token elsewhere, and could turn the POST into a GET.
    const init = {
      method: 'POST',
      headers: headersOf(dialect, config),
      body,
      signal,
      redirect: 'manual',
    } as const;
    const response = await guardedFetch(config.url, init, this.#tools.agent.settings.allowPrivateAddresses);
    await response.body?.cancel();
    if (!response.ok) throw new Error(`It answered HTTP ${response.status}.`);
  }
}
