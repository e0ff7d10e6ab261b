/**
 * A map for entries that come and go by the thousand. V8 keeps a `Map`'s outgrown tables, with all that they pointed
 * to, until its next full collection. Here they point to boxes, which a deletion empties.
 */
export class TransientMap<Key, Value extends object> {
  readonly #boxes = new Map<Key, { value?: Value }>();

  get size(): number {
    return this.#boxes.size;
  }

  get(key: Key): Value | undefined {
    return this.#boxes.get(key)?.value;
  }

  set(key: Key, value: Value): void {
    this.#boxes.set(key, { value });
  }

  delete(key: Key): void {
    const box = this.#boxes.get(key);
    if (box) box.value = undefined;
    this.#boxes.delete(key);
  }

  *values(): Generator<Value> {
    for (const { value } of this.#boxes.values()) if (value) yield value;
  }
}
