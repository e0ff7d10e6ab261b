export class Listeners<Arguments extends unknown[]> {
  readonly #listeners = new Set<(...values: Arguments) => void>();

  /** Returns the function that removes the listener. */
  add(listener: (...values: Arguments) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  notify(...values: Arguments): void {
    for (const listener of this.#listeners) listener(...values);
  }

  /** Resolves at the next notification, or rejects when `signal` fires. */
  next(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => {
        remove();
        reject(signal?.reason as Error);
      };
      const remove = this.add(() => {
        remove();
        signal?.removeEventListener('abort', abort);
        resolve();
      });
      signal?.addEventListener('abort', abort, { once: true });
    });
  }
}
