import type { Identity } from './identity.ts';

/** Any DID that can travel in a header: Bindu lets more through than the W3C grammar does. */
export const DID_PATTERN = /^did:[a-z0-9]+:[!-~]{1,400}$/;

export interface DidDocument {
  '@context': string[];
  id: string;
  created: string;
  authentication: { id: string; type: string; controller: string; publicKeyBase58: string }[];
}

/**
 * Bindu's spelling, narrowed to ASCII so that the DID is legal in a header and a URL.
 * Bindu leaves the result as it is, so its core arrives at the same DID when given these segments.
 */
function segment(text: string): string {
  const spelled = text
    .toLowerCase()
    .replaceAll('@', '_at_')
    .replace(/[^a-z0-9_-]/gu, '_')
    .slice(0, 64);
  return /[a-z0-9]/.test(spelled) ? spelled : 'agent';
}

export function makeDid({ id, name, author }: { id: string; name: string; author?: string }): string {
  return `did:bindu:${segment(author || 'skep')}:${segment(name)}:${id}`;
}

export function didDocument(
  { did, publicKey }: Pick<Identity, 'did' | 'publicKey'>,
  createdAt: number,
): DidDocument {
  return {
    '@context': ['https://www.w3.org/ns/did/v1', 'https://getbindu.com/ns/v1'],
    id: did,
    created: new Date(createdAt).toISOString(),
    authentication: [
      { id: `${did}#key-1`, type: 'Ed25519VerificationKey2020', controller: did, publicKeyBase58: publicKey },
    ],
  };
}
