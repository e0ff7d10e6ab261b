import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

/** A longer line comes in pieces, so that a program which never prints a line end cannot fill the memory. */
export const MAX_LINE_CHARS = 256 * 1024;

const LINES_PER_MS = 10;
const CHARS_PER_MS = 4096;
const BURST_MS = 1000;

/** Returns the function that counts what was read. A program that prints faster than this pace has to wait. */
function pacer(stream: Readable): (lines: number, chars: number) => void {
  let dueAt = 0;
  return (lines, chars) => {
    const now = performance.now();
    dueAt = Math.max(dueAt, now) + Math.max(lines / LINES_PER_MS, chars / CHARS_PER_MS);
    if (dueAt <= now + BURST_MS) return;
    stream.pause();
    setTimeout(() => stream.resume(), dueAt - now - BURST_MS);
  };
}

/** Calls `onLine` with each line that is not blank, without colour codes. */
export function readLines(
  stream: Readable,
  onLine: (line: string) => void,
  hasEnded: () => boolean = () => false,
): void {
  let unfinished = '';
  const emit = (line: string): void => {
    const text = stripVTControlCharacters(line).trimEnd();
    if (text) onLine(text);
  };
  const count = pacer(stream);
  stream.setEncoding('utf8');
  stream.on('data', (chunk: string) => {
    const [continued = '', ...lines] = chunk.split(/[\r\n]/);
    // What an ended program left in its pipe is little, and holds its last words.
    if (!hasEnded()) count(lines.length, chunk.length);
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
