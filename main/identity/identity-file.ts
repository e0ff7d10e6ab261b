import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { DID_PATTERN } from './did.ts';
import { SEED_BYTES } from './keys.ts';
import { newStretching, parseEnvelope, seal, stretch, stretchingSchema, unseal } from './sealing.ts';

/** Dearer than the vault's, since this file travels and is seldom opened. */
const EXPORT_COST = 17;

const portableIdentitySchema = z.object({
  did: z.string().regex(DID_PATTERN),
  seed: z.hex().length(2 * SEED_BYTES),
  retiredKeys: z.array(z.string()),
  createdAt: z.int(),
});
type PortableIdentity = z.infer<typeof portableIdentitySchema>;

const envelopeSchema = stretchingSchema.extend({
  format: z.literal('skep-identity'),
  version: z.literal(1),
  sealed: z.string(),
});

export async function writeIdentityFile(identity: PortableIdentity, passphrase: string): Promise<string> {
  const stretching = newStretching(EXPORT_COST);
  const sealed = seal(await stretch(passphrase, stretching), identity);
  // The DID outside the seal only tells a reader whose file this is.
  return `${JSON.stringify({ format: 'skep-identity', version: 1, did: identity.did, ...stretching, sealed }, null, 2)}\n`;
}

export async function readIdentityFile(text: string, passphrase: string): Promise<PortableIdentity> {
  const envelope = parseEnvelope(text, envelopeSchema);
  if (!envelope) {
    throw new SkepError(
      'identity-file-invalid',
      'This is not a Skep identity file, or it is damaged. Choose a file that an identity export made.',
    );
  }
  const identity = unseal(await stretch(passphrase, envelope), envelope.sealed, portableIdentitySchema);
  if (identity) return identity;
  throw new SkepError(
    'wrong-passphrase',
    'That passphrase does not open the identity file. Use the one that was chosen at export.',
  );
}
