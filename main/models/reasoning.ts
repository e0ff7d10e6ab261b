const OPEN = '<think>';
const CLOSE = '</think>';

/** Drops the `<think>` block and blank space that open an answer, however the stream splits them. */
export class ReasoningFilter {
  #state: 'opening' | 'thinking' | 'answering' = 'opening';
  #held = '';

  /** Returns the part of the answer that `piece` adds. */
  push(piece: string): string {
    if (this.#state === 'answering') return piece;
    const text = (this.#held + piece).trimStart();
    this.#held = '';

    if (this.#state === 'thinking') {
      const end = text.indexOf(CLOSE);
      if (end < 0) return this.#hold(text.slice(-CLOSE.length));
      this.#state = 'opening';
      return this.push(text.slice(end + CLOSE.length));
    }
    if (text.startsWith(OPEN)) {
      this.#state = 'thinking';
      return this.push(text.slice(OPEN.length));
    }
    if (OPEN.startsWith(text)) return this.#hold(text);
    this.#state = 'answering';
    return text;
  }

  /** Returns what was held back because it might have become a tag. */
  end(): string {
    return this.#state === 'opening' ? this.#held : '';
  }

  #hold(text: string): string {
    this.#held = text;
    return '';
  }
}
