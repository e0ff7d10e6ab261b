import { messageOf } from '../base/errors.ts';
import type { Runner } from '../tasks/runner.ts';
import type { RunUpdate } from '../tasks/task.ts';

const HIDDEN = '[redacted]';
/** Hiding a shorter value would blank out ordinary words. */
const SHORTEST_SECRET = 8;

const SECRET_SHAPES: [RegExp, string][] = [
  [/\b(Bearer|Basic|HMAC) [\w.~+/=-]{16,}/g, `$1 ${HIDDEN}`],
  [/\b(?:sk-|skep_[a-z]{2}_)[\w-]{16,}/g, HIDDEN],
  [/(:\/\/[^\s/:@]{1,200}:)[^\s/@]{1,500}@/g, `$1${HIDDEN}@`],
  [
    /((?:api[_-]?key|secret|password|passphrase|token)["']?(?:=|: ?(?=["']))["']?)[^\s"'&,]{8,}/gi,
    `$1${HIDDEN}`,
  ],
];

/** Removes from a text the secrets that this host has handled, and anything shaped like one. */
export class Redactor {
  readonly #secrets = new Set<string>();

  learn(secret: string | undefined): void {
    if (secret && secret.length >= SHORTEST_SECRET) this.#secrets.add(secret);
  }

  redact(text: string): string {
    let safe = text;
    for (const secret of this.#secrets) safe = safe.replaceAll(secret, HIDDEN);
    for (const [shape, replacement] of SECRET_SHAPES) safe = safe.replace(shape, replacement);
    return safe;
  }

  /** A runner's errors often quote another program, and they are stored and sent to callers. Its results stay as they are. */
  around(runner: Runner): Runner {
    return {
      run: async (input, { signal, emit }) => {
        try {
          return await runner.run(input, { signal, emit: (update) => emit(this.#redactUpdate(update)) });
        } catch (error) {
          const message = this.redact(messageOf(error));
          throw Object.assign(new Error(), error, { name: 'Error', message });
        }
      },
    };
  }

  #redactUpdate(update: RunUpdate): RunUpdate {
    if (update.type === 'progress') return { ...update, text: this.redact(update.text) };
    return update.type === 'step' && update.error ? { ...update, error: this.redact(update.error) } : update;
  }
}
