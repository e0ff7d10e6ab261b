import { hash } from 'node:crypto';
import type { ChatMessage } from './contract.ts';

/** Where a transcript's last message belongs among the tasks that are already stored. */
export interface Placement {
  /** The paused task that it answers. */
  taskId?: string;
  /** The finished tasks that come before it. */
  referenceTaskIds: string[];
  /** Notes the reply that the core was given, which it will quote in later transcripts. */
  record(taskId: string, reply: string, paused: boolean): void;
}

/**
 * The core sends whole transcripts and no ids, so tasks are recognised by what was said in them. Only a task
 * whose every turn is quoted can be found, so a caller can reach nothing that they did not already have.
 */
export class Transcripts {
  readonly #finished = new Map<string, string>();
  /** Several tasks can pause on the same words. Each is handed out once, with the tasks that it refers to. */
  readonly #paused = new Map<string, Map<string, string[]>>();

  place(messages: ChatMessage[]): Placement {
    const referenceTaskIds: string[] = [];
    let open = '';
    for (const [index, reply] of messages.entries()) {
      const question = messages[index - 1];
      if (reply.role !== 'assistant' || !question) continue;
      const exchanges = [open, ''].map((before) => digest(before, question.content, reply.content));
      const exchange = exchanges.find((key) => this.#finished.has(key) || this.#paused.has(key)) ?? '';
      const finished = this.#finished.get(exchange);
      if (finished) referenceTaskIds.push(finished);
      open = finished ? '' : exchange;
    }

    const taskId =
      messages.at(-2)?.role === 'assistant' ? this.#takePaused(open, referenceTaskIds) : undefined;
    return {
      taskId,
      referenceTaskIds,
      record: (id, reply, paused) => {
        const exchange = digest(taskId ? open : '', messages.at(-1)?.content ?? '', reply);
        const alike = this.#paused.get(exchange) ?? new Map<string, string[]>();
        if (paused) this.#paused.set(exchange, alike.set(id, referenceTaskIds));
        else if (!this.#finished.has(exchange)) this.#finished.set(exchange, id);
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
