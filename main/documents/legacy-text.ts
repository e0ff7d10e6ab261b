import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { analyse } from 'chardet';

const SAMPLE_BYTES = 200_000;
const MIN_CONFIDENCE = 50;
const SINGLE_BYTE = /^(ISO-8859|windows)-/;
/** Where an encoding has one byte a character, most accents and marks stand alone among ASCII. */
const LONE_HIGH_BYTE = /(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])/;

/** Text that Windows saved as "ANSI", such as GBK or Windows-1252. Where the encoding is in doubt, it is refused. */
export function legacyText(bytes: Uint8Array): string {
  const [{ name, confidence } = { name: '', confidence: 0 }] = analyse(bytes.subarray(0, SAMPLE_BYTES));
  const isLikely =
    confidence >= MIN_CONFIDENCE &&
    (!SINGLE_BYTE.test(name) || LONE_HIGH_BYTE.test(Buffer.from(bytes).toString('latin1')));
  const text = isLikely ? legacyHookDecode(bytes, name) : undefined;
  if (text === undefined || text.includes('\uFFFD')) {
    throw new Error('its text is damaged, or its encoding cannot be told. Save it as UTF-8.');
  }
  return text.replace(/\r\n?/g, '\n');
}
