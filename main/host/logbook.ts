import { messageOf } from '../base/errors.ts';
import { Listeners } from '../base/listeners.ts';
import { createLog, type Log } from '../base/log.ts';
import type { LogLine, LogQuery, LogStore } from '../storage/log-store.ts';
import type { Redactor } from './redaction.ts';

export const HOST_SOURCE = 'host';

const FLUSH_MS = 200;
const LINE_CHARS = 8_000;
const LINES_PER_SOURCE = 20_000;
const BYTES_PER_SOURCE = 16 * 2 ** 20;
/** A log is pruned at its first write, and then whenever it has grown by this share of a bound. */
const SLACK = 1 / 20;

/** The host's and the agents' logs: redacted, written in batches, and bounded on disk. */
export class Logbook {
  /** Hears each line as it is written, before it is stored. */
  readonly lines = new Listeners<[Omit<LogLine, 'id'>]>();
  readonly stored = new Listeners<[]>();
  readonly #store: LogStore;
  readonly #redactor: Redactor;
  readonly #sincePruning = new Map<string, { lines: number; bytes: number }>();
  #pending: Omit<LogLine, 'id'>[] = [];
  #timer?: NodeJS.Timeout;
  #flushed = Promise.resolve();
  #closed = false;

  constructor(store: LogStore, redactor: Redactor) {
    this.#store = store;
    this.#redactor = redactor;
  }

  for(source: string): Log {
    return createLog((level, text) => {
      if (this.#closed) return;
      const line = { source, at: Date.now(), level, text: this.#redactor.redact(text).slice(0, LINE_CHARS) };
      this.#pending.push(line);
      this.lines.notify(line);
      this.#timer ??= setTimeout(() => void this.#flush(), FLUSH_MS);
    });
  }

  async read(query: LogQuery): Promise<LogLine[]> {
    await this.#flush();
    return this.#store.read(query);
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#flush();
  }

  /** In turn, so that a reader or `close` also waits for a batch that is already under way. */
  #flush(): Promise<void> {
    return (this.#flushed = this.#flushed.then(() => this.#storePending()));
  }

  async #storePending(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const lines = this.#pending;
    if (lines.length === 0) return;
    this.#pending = [];
    try {
      await this.#store.append(lines);
      this.stored.notify();
      for (const [source, own] of Map.groupBy(lines, (line) => line.source)) await this.#prune(source, own);
    } catch (error) {
      const text = `Could not store ${lines.length} log lines: ${messageOf(error)}`;
      this.lines.notify({ source: HOST_SOURCE, at: Date.now(), level: 'error', text });
    }
  }

  async #prune(source: string, added: { text: string }[]): Promise<void> {
    const grown = this.#sincePruning.get(source) ?? { lines: Infinity, bytes: Infinity };
    this.#sincePruning.set(source, grown);
    grown.lines += added.length;
    for (const { text } of added) grown.bytes += Buffer.byteLength(text);
    if (grown.lines >= LINES_PER_SOURCE * SLACK) {
      grown.lines = 0;
      await this.#store.keepNewest(source, LINES_PER_SOURCE);
    }
    if (grown.bytes >= BYTES_PER_SOURCE * SLACK) {
      grown.bytes = 0;
      await this.#store.keepNewestBytes(source, BYTES_PER_SOURCE);
    }
  }
}
