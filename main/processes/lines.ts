import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

/** A longer line comes in pieces, so that a program which never prints a line end cannot fill the memory. */
export const MAX_LINE_CHARS = 256 * 1024;

/** Calls `onLine` with each line that is not blank, without colour codes. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let unfinished = '';
  const emit = (line: string): void => {
    const text = stripVTControlCharacters(line).trimEnd();
    if (text) onLine(text);
  };
  stream.setEncoding('utf8');
  stream.on('data', (chunk: string) => {
    const [continued = '', ...lines] = chunk.split(/[\r\n]/);
    unfinished += continued;
    for (const line of lines) {
      emit(unfinished);
      unfinished = line;
    }
    if (unfinished.length < MAX_LINE_CHARS) return;
    emit(unfinished);
    unfinished = '';
  });
  stream.once('close', () => emit(unfinished));
}
