import { SkepError } from '../base/errors.ts';
import type { Part } from '../tasks/task.ts';
import { documentText } from './document-text.ts';

/** All that a message says: its text, its data as JSON, and the text of its files. */
export async function messageText(parts: Part[], signal?: AbortSignal): Promise<string> {
  const texts = await Promise.all(parts.map((part) => partText(part, signal)));
  return texts.join('\n\n');
}

async function partText(part: Part, signal?: AbortSignal): Promise<string> {
  if (part.kind === 'text') return part.text;
  if (part.kind === 'data') return JSON.stringify(part.data);
  const { file } = part;
  if ('uri' in file) {
    throw new SkepError(
      'unreadable-document',
      `Cannot read ${file.name ?? 'a file'} from a URL. Send its bytes.`,
    );
  }
  return documentText({ ...file, bytes: Buffer.from(file.bytes, 'base64') }, signal);
}
