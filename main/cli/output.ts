import { Option } from 'commander';
import stringWidth from 'fast-string-width';

export interface JsonOption {
  json?: boolean;
}

export function jsonOption(): Option {
  return new Option('--json', 'print JSON alone');
}

/** Text from skills, models and peers must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\r\n/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim());
}

/** Prints `value` under `--json`, and otherwise what `describe` makes of it. */
export function print<Value>({ json }: JsonOption, value: Value, describe: (value: Value) => string): void {
  const text = json ? JSON.stringify(value) : printable(describe(value));
  if (text) process.stdout.write(`${text}\n`);
}

export function columns(headings: string[], rows: string[][]): string {
  const lines = [headings.map((heading) => heading.toUpperCase()), ...rows.map((row) => row.map(oneLine))];
  const widths = headings.map((_, index) => Math.max(...lines.map((line) => stringWidth(line[index] ?? ''))));
  const pad = (cell: string, index: number): string =>
    cell + ' '.repeat((widths[index] ?? 0) - stringWidth(cell));
  return lines.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}

export function localTime(at: number): string {
  // Sweden writes times the ISO way.
  return new Date(at).toLocaleString('sv');
}

export function logLine({ at, level, text }: { at: number; level: string; text: string }): string {
  return `${localTime(at)} ${level.padEnd(5)} ${text}`;
}
