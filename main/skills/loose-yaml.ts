import { parseDocument } from 'yaml';
import { canonicalName, isFieldName } from './field-names.ts';

/** `key: value`, `- key: value` or `- value`: the indentation, the dash, the key and the value. */
const ENTRY = /^( *)(- +)?(?:([\w-]+):[ \t]+)?(\S.*)$/;
const LEAD = /^\s*(-\s+)?([\w-]+:\s+)?/;
const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '"': '"', "'": "'" };
const BLOCK_TEXT = /^[|>][+\-\d]*\s*(#.*)?$/;
const TEXT_FIELDS = new Set(['name', 'description', 'license', 'compatibility']);

export interface QuotedYaml {
  /** Has the same number of lines as the original, so positions in one hold for the other. */
  yaml: string;
  /** Zero-based lines whose value was quoted. */
  quotedLines: number[];
}

/** The index after the last line that is indented further than `column`. */
function endOfIndented(lines: string[], start: number, column: number): number {
  let end = start + 1;
  for (let index = end; index < lines.length; index += 1) {
    const indent = lines[index]?.search(/\S/) ?? -1;
    if (indent === -1) continue;
    if (indent <= column) break;
    end = index + 1;
  }
  return end;
}

/** An unclosed bracket or a field indented by mistake is a fault to report, not prose. */
function isProse(value: string, continuation: string[], topLevel: boolean): boolean {
  const closer = CLOSERS[value.charAt(0)];
  if (closer && ![value.slice(1), ...continuation].some((line) => line.includes(closer))) return false;
  return continuation.every((line) => {
    const key = /^\s*([\w-]+):(\s|$)/.exec(line)?.[1];
    return key === undefined || (topLevel && !isFieldName(key));
  });
}

function isRefused(yaml: string): boolean {
  return parseDocument(yaml, { prettyErrors: false, uniqueKeys: false }).errors.length > 0;
}

/** Text that parses, but as an alias, a list, or with its first word taken for an anchor or a tag. */
function isMisread(key: string | undefined, value: string): boolean {
  if (/^\*\S*(\*| +[^\s#])/.test(value)) return true;
  return TEXT_FIELDS.has(canonicalName(key ?? '')) && /^(\[[^"']*\]$|(&|!(?!!))\S+ +[^\s|>#])/.test(value);
}

/** Quotes prose that YAML would refuse or misread, such as `description: Use when: ...` or `[beta] ...`. */
export function quoteProse(yaml: string): QuotedYaml {
  // Text copied from a web page has no-break spaces where YAML needs plain ones.
  const lines = yaml.split('\n').map((line) => line.replace(LEAD, (lead) => lead.replaceAll('\u00A0', ' ')));
  const quotedLines: number[] = [];
  const isBroken = isRefused(lines.join('\n'));
  for (let index = 0; index < lines.length; index += 1) {
    const [, indent = '', dash = '', key, value = ''] = ENTRY.exec(lines[index] ?? '') ?? [];
    const opensCollection = /^(#|[&!]\S*\s*$)/.test(value) || (key === undefined && /^[\w-]+:$/.test(value));
    if ((key === undefined && !dash) || opensCollection) continue;

    const end = endOfIndented(lines, index, indent.length + (key === undefined ? 0 : dash.length));
    const continuation = lines.slice(index + 1, end);
    const alone = [`${key === undefined ? '-' : 'key:'} ${value}`, ...continuation].join('\n');
    if (
      !BLOCK_TEXT.test(value) &&
      isProse(value, continuation, !indent && !dash) &&
      (isMisread(key, value) || (isBroken && isRefused(alone)))
    ) {
      const text = [value, ...continuation].map((line) => line.trim()).join(' ');
      lines.fill('', index, end);
      lines[index] = `${indent}${dash}${key === undefined ? '' : `${key}: `}${JSON.stringify(text)}`;
      quotedLines.push(index);
    }
    index = end - 1;
  }
  return { yaml: lines.join('\n'), quotedLines };
}
