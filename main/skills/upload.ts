import type { IncomingMessage } from 'node:http';
import { Busboy, type BusboyFileStream, type BusboyHeaders } from '@fastify/busboy';
import { SkepError, messageOf } from '../base/errors.ts';
import { sizeGuard } from './files.ts';
import type { LooseFile } from './zip.ts';

/**
 * The files of a multipart form. Each field's name is a percent-encoded path, as a file name would lose its quotes.
 * A refusal leaves the connection open, so that the sender can be told why.
 */
export function readUpload(request: IncomingMessage): Promise<LooseFile[]> {
  const guard = sizeGuard('The selection');
  async function readFile(field: string, stream: BusboyFileStream): Promise<LooseFile> {
    const chunks: Buffer[] = [];
    guard(0);
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      guard(chunk.length, { files: 0 });
      chunks.push(chunk);
    }
    return { path: decodeURIComponent(field), content: Buffer.concat(chunks) };
  }

  return new Promise<LooseFile[]>((resolve, reject) => {
    const reads: Promise<LooseFile>[] = [];
    const form = new Busboy({ headers: request.headers as BusboyHeaders, isPartAFile: () => true });
    form.on('file', (field, stream) => {
      const read = readFile(field, stream.on('error', reject));
      read.catch(reject);
      reads.push(read);
    });
    form.on('finish', () => void Promise.all(reads).then(resolve, reject)).on('error', reject);
    request.on('error', reject).pipe(form);
  }).catch((error: unknown) => {
    request.unpipe().resume();
    if (error instanceof SkepError) throw error;
    throw new SkepError(
      'bad-upload',
      `The upload cannot be read: ${messageOf(error)}. Drop the files again.`,
    );
  });
}
