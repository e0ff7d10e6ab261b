import PQueue from 'p-queue';
import { SkepError } from '../../base/errors.ts';
import { KeyedLock } from '../../base/keyed-lock.ts';
import { WebhookStore, type StoredWebhook } from '../../storage/webhook-store.ts';
import { isFinal, type Task } from '../../tasks/task.ts';
import { refusePrivateUrl } from '../outbound.ts';
import type { ServedAgent } from '../served-agent.ts';
import type { Webhook } from '../wire.ts';
import { Delivery, type DeliveryTools } from './delivery.ts';
import { sealedConfig } from './sealed-config.ts';

const WEBHOOKS_PER_TASK = 10;
const POSTS_AT_ONCE = 32;

export interface WebhookRequest {
  config: Omit<Webhook, 'id'> & { id?: string };
  dialect: '1.0' | '0.3' | 'bindu';
}

/** One agent's webhooks. Each method takes a task that its caller has already been shown to own. */
export class Pusher {
  readonly #tools: DeliveryTools;
  /** By task key, then by webhook id. Only unfinished ones are here. */
  readonly #deliveries = new Map<number, Map<string, Delivery>>();
  readonly #lock = new KeyedLock();
  readonly #resources = new AsyncDisposableStack();
  /** Where several hosts serve the agent, one of them sends for all. */
  #onDuty = false;

  constructor(agent: ServedAgent) {
    const posts = new PQueue({ concurrency: POSTS_AT_ONCE });
    this.#tools = {
      agent,
      store: new WebhookStore(agent.database, agent.id, sealedConfig(agent)),
      inTurn: (work) => posts.add(work),
    };
    this.#resources.defer(
      agent.engine.events.add((task, event) => event.type !== 'updated' && this.#wake(task.key)),
    );
  }

  /** Takes up what an earlier run left undelivered. */
  async resume(): Promise<void> {
    const { id, otherHosts } = this.#tools.agent;
    if (!otherHosts) return this.#takeUp();
    this.#resources.use(
      otherHosts.share(`webhooks ${id}`, { start: () => this.#takeUp(), stop: () => this.#layDown() }),
    );
    this.#resources.use(otherHosts.hear('tasks', (key) => key !== undefined && this.#wake(Number(key))));
    this.#resources.use(
      otherHosts.hear(
        'webhooks',
        (key) => this.#onDuty && (key === undefined ? this.#takeUp() : this.#reload(Number(key))),
      ),
    );
  }

  async stop(): Promise<void> {
    await this.#resources.disposeAsync();
    await this.#layDown();
  }

  async check({ config }: WebhookRequest): Promise<void> {
    this.#checkEnabled();
    if (!this.#tools.agent.settings.allowPrivateAddresses) await refusePrivateUrl(config.url);
  }

  /** The webhook hears of the events after `cursor`. One set on a finished task hears how it ended. */
  async set(
    task: Task,
    request: WebhookRequest,
    cursor = isFinal(task.state) ? 0 : task.sequence,
  ): Promise<Webhook> {
    await this.check(request);
    const { store } = this.#tools;
    const config = { ...request.config, id: request.config.id ?? 'default' };
    return this.#lock.run(String(task.key), async () => {
      await this.#halt(task.key, config.id);
      const others = await store.ofTask(task.key);
      const replaced = others.find((other) => other.config.id === config.id);
      if (!replaced && others.length >= WEBHOOKS_PER_TASK) {
        throw new SkepError(
          'invalid-params',
          `A task can have ${WEBHOOKS_PER_TASK} webhooks. Delete one first.`,
        );
      }
      const fresh = {
        taskKey: task.key,
        callerId: task.callerId,
        taskId: task.id,
        cursor,
        sent: 0,
        finished: false,
      };
      const webhook = { ...(replaced ?? fresh), dialect: request.dialect, config };
      await store.put(webhook);
      this.#deliver(webhook);
      return config;
    });
  }

  async list(task: Task): Promise<Webhook[]> {
    this.#checkEnabled();
    return (await this.#tools.store.ofTask(task.key)).map((webhook) => webhook.config);
  }

  /** Without an id, the first. */
  async get(task: Task, id?: string): Promise<Webhook> {
    const found = (await this.list(task)).find((config) => id === undefined || config.id === id);
    if (found) return found;
    throw new SkepError(
      'webhook-not-found',
      `Task ${task.id} has no such push notification config. Set one first.`,
    );
  }

  remove(task: Task, id: string): Promise<void> {
    this.#checkEnabled();
    return this.#lock.run(String(task.key), async () => {
      await this.#halt(task.key, id);
      await this.#tools.store.remove(task.key, id);
    });
  }

  #checkEnabled(): void {
    if (this.#tools.agent.settings.pushNotifications) return;
    throw new SkepError('no-push', 'This agent sends no push notifications. Get the task instead.');
  }

  async #takeUp(): Promise<void> {
    this.#onDuty = true;
    const unfinished = await this.#tools.store.unfinished();
    for (const key of new Set([...this.#deliveries.keys(), ...unfinished])) await this.#reload(key);
  }

  async #layDown(): Promise<void> {
    this.#onDuty = false;
    const all = [...this.#deliveries.values()].flatMap((ofTask) => [...ofTask.values()]);
    this.#deliveries.clear();
    await Promise.all(all.map((delivery) => delivery.stop()));
  }

  /** Delivers a task's webhooks as they are stored now. */
  #reload(taskKey: number): Promise<void> {
    return this.#lock.run(String(taskKey), async () => {
      for (const id of [...(this.#deliveries.get(taskKey)?.keys() ?? [])]) await this.#halt(taskKey, id);
      for (const webhook of await this.#tools.store.ofTask(taskKey))
        if (!webhook.finished) this.#deliver(webhook);
    });
  }

  #wake(taskKey: number): void {
    this.#deliveries.get(taskKey)?.forEach((delivery) => delivery.wake());
  }

  #deliver(webhook: StoredWebhook<Webhook>): void {
    if (!this.#onDuty) return;
    const { taskKey, config } = webhook;
    const delivery = new Delivery(this.#tools, webhook, () => this.#forget(taskKey, config.id));
    this.#deliveries.getOrInsert(taskKey, new Map()).set(config.id, delivery);
    delivery.wake();
  }

  async #halt(taskKey: number, id: string): Promise<void> {
    await this.#deliveries.get(taskKey)?.get(id)?.stop();
    this.#forget(taskKey, id);
  }

  #forget(taskKey: number, id: string): void {
    const ofTask = this.#deliveries.get(taskKey);
    ofTask?.delete(id);
    if (ofTask?.size === 0) this.#deliveries.delete(taskKey);
  }
}
