import { readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { decodeText } from '../base/text.ts';
import { parseEnvelope, stretchingSchema } from './sealing.ts';

export const vaultFileSchema = z.object({
  version: z.literal(1),
  protection: z.discriminatedUnion('backend', [
    z.object({ backend: z.literal('keychain'), account: z.string() }),
    stretchingSchema.extend({ backend: z.literal('passphrase') }),
  ]),
  sealed: z.string(),
});

export type VaultFile = z.infer<typeof vaultFileSchema>;
/** Where the key that opens the vault comes from. */
export type Protection = VaultFile['protection'];

/** Where a sealed vault is kept. */
export interface VaultPlace {
  /** For messages. */
  name: string;
  read(): Promise<VaultFile | undefined>;
  write(file: VaultFile): Promise<void>;
  /** Given where other hosts write to it too. */
  exclusively?(work: () => Promise<void>): Promise<void>;
}

function unusable(path: string, cause: string): SkepError {
  return new SkepError(
    'vault-unusable',
    `Cannot use the key vault ${path}: ${cause}. Check its permissions and the free disk space, or restore it from a backup.`,
  );
}

export async function readVaultFile(path: string): Promise<VaultFile | undefined> {
  const bytes = await readFile(path).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw unusable(path, messageOf(error));
  });
  if (!bytes) return undefined;
  const file = parseEnvelope(decodeText(bytes), vaultFileSchema);
  if (!file) throw unusable(path, 'it is damaged, or from a newer Skep');
  return file;
}

export async function writeVaultFile(path: string, file: VaultFile): Promise<void> {
  await writeFileAtomic(path, `${JSON.stringify(file, null, 2)}\n`, { mode: 0o600 }).catch(
    (error: unknown) => {
      throw unusable(path, messageOf(error));
    },
  );
}
