import { SkepError, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Counts brackets, so that a deep body is refused before any memory is spent on it. */
function nestsDeeperThan(limit: number, bytes: Uint8Array): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index];
    if (byte === QUOTE) inString = !inString;
    else if (inString) index += byte === BACKSLASH ? 1 : 0;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if ((byte === OPEN_LIST || byte === OPEN_OBJECT) && ++depth > limit) return true;
  }
  return false;
}

export function parseJson(bytes: Uint8Array): unknown {
  if (nestsDeeperThan(LIMITS.jsonDepth, bytes)) {
    throw new SkepError(
      'invalid-request',
      `The JSON is nested more than ${LIMITS.jsonDepth} deep. Flatten it.`,
    );
  }
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new SkepError(
      'parse-error',
      `The body is not JSON in UTF-8: ${messageOf(error).replace(/\s+/g, ' ')}.`,
    );
  }
}
