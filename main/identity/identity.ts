/** A DID and the means to sign as it. The private key stays inside. */
export interface Identity {
  did: string;
  /** Base58. */
  publicKey: string;
  /** The Ed25519 signature of `bytes`, in base58. */
  sign(bytes: Uint8Array): string;
}
