import { hash } from 'node:crypto';
import type { ChatMessage } from './contract.ts';

/** Where a transcript's last message belongs among the tasks that are already stored. */
export interface Placement {
  /** The paused task that it answers. */
  taskId?: string;
  /** The finished tasks that come before it. Some may have been deleted since. */
  referenceTaskIds: string[];
  /** Notes the reply that the core was given, which it will quote in later transcripts. */
  record(taskId: string, reply: string, paused: boolean): void;
}

/**
 * The core sends whole transcripts and no ids, so tasks are recognised by what was said in them. Only a task
 * whose every turn is quoted can be found, so a caller can reach nothing that they did not already have.
 */
export class Transcripts {
  /** The latest task to end on these words, which is the last that retention deletes. */
  readonly #finished = new Map<string, string>();
  /** Several tasks can pause on the same words. Each is handed out once, with the exchanges before it. */
  readonly #paused = new Map<string, Map<string, string[]>>();

  place(messages: ChatMessage[]): Placement {
    const quoted: string[] = [];
    let open = '';
    for (const [index, reply] of messages.entries()) {
      const question = messages[index - 1];
      if (reply.role !== 'assistant' || !question) continue;
      const exchanges = [open, ''].map((before) => digest(before, question.content, reply.content));
      const exchange = exchanges.find((key) => this.#finished.has(key) || this.#paused.has(key)) ?? '';
      const isFinished = this.#finished.has(exchange);
      if (isFinished) quoted.push(exchange);
      open = isFinished ? '' : exchange;
    }

    const taskId = messages.at(-2)?.role === 'assistant' ? this.#takePaused(open, quoted) : undefined;
    return {
      taskId,
      referenceTaskIds: quoted.flatMap((exchange) => this.#finished.get(exchange) ?? []),
      record: (id, reply, paused) => {
        const exchange = digest(taskId ? open : '', messages.at(-1)?.content ?? '', reply);
        const alike = this.#paused.get(exchange) ?? new Map<string, string[]>();
        if (paused) this.#paused.set(exchange, alike.set(id, quoted));
        else this.#finished.set(exchange, id);
      },
    };
  }

  #takePaused(exchange: string, quoted: string[]): string | undefined {
    const alike = this.#paused.get(exchange) ?? new Map<string, string[]>();
    for (const [id, references] of alike) {
      if (references.every((reference) => quoted.includes(reference)) && alike.delete(id)) return id;
    }
    return undefined;
  }
}

function digest(...texts: string[]): string {
  return hash('sha256', JSON.stringify(texts), 'base64');
}
