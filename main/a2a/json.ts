import { SkepError, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,:[]{}');
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The index of the quote that ends the string which opens at `start`. */
function endOfString(bytes: Uint8Array, start: number): number {
  let index = start + 1;
  while (index < bytes.length && bytes[index] !== QUOTE) index += bytes[index] === BACKSLASH ? 2 : 1;
  return index;
}

/** Counts punctuation, so that JSON past `times` the limits is refused before time or memory is spent on it. */
export function checkShape(bytes: Uint8Array, times = 1): void {
  const [jsonDepth, jsonItems] = [times * LIMITS.jsonDepth, times * LIMITS.jsonItems];
  let depth = 0;
  let items = 0;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index];
    const opens = byte === OPEN_LIST || byte === OPEN_OBJECT;
    if (byte === QUOTE) index = endOfString(bytes, index);
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (opens && ++depth > jsonDepth)
      throw new SkepError('invalid-request', `The JSON is nested more than ${jsonDepth} deep. Flatten it.`);
    else if ((opens || byte === COMMA || byte === COLON) && ++items > jsonItems) {
      throw new SkepError(
        'invalid-request',
        `The JSON holds more than ${jsonItems.toLocaleString('en')} keys and values. Send the data as text or as a file.`,
      );
    }
  }
}

export function parseJson(bytes: Uint8Array): unknown {
  checkShape(bytes);
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new SkepError(
      'parse-error',
      `The body is not JSON in UTF-8: ${messageOf(error).replace(/\s+/g, ' ')}.`,
    );
  }
}
