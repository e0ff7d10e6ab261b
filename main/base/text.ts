import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** A text file's content: UTF-8, or whatever its byte order mark says, with LF line ends. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8').replace(/\r\n?/g, '\n');
}
