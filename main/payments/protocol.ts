// The parts of x402 version 2 that both sides of a payment share.
import type { PaymentRequirements } from '@x402/core/types';
import { z } from 'zod';
import { type Network, addressSchema, caipOf, sameAddress } from './settings.ts';

export const QUOTE_HEADER = 'payment-required';
/** The standard header, and the one that Bindu reads. */
export const PAYMENT_HEADERS = ['payment-signature', 'x-payment'];
export const RECEIPT_HEADERS = ['payment-response', 'x-payment-response'];

/** How long an authorisation that answers one of Skep's quotes is good for. */
const QUOTE_SECONDS = 60;

const unitsSchema = z.string().regex(/^\d{1,78}$/);

/** An EIP-3009 transfer. Other kinds of payment cannot be reconciled by their nonce, and are refused. */
export const authorizationSchema = z.object({
  from: addressSchema,
  to: addressSchema,
  value: unitsSchema,
  validAfter: unitsSchema,
  validBefore: unitsSchema,
  nonce: z.string().regex(/^0x[\da-fA-F]{64}$/),
});

export type Authorization = z.infer<typeof authorizationSchema>;

/** One way to pay, in x402's words: a CAIP-2 network, a token's address, its smallest units and the payee. */
export const termsSchema = z.object({
  network: z.string(),
  asset: z.string(),
  amount: unitsSchema.max(30),
  payTo: addressSchema,
});

export type Terms = z.infer<typeof termsSchema>;

export function requirementsOf(network: Network, units: bigint, payTo: string): PaymentRequirements {
  const { address, name, version } = network.token;
  return {
    scheme: 'exact',
    network: caipOf(network),
    asset: address,
    amount: units.toString(),
    payTo,
    maxTimeoutSeconds: QUOTE_SECONDS,
    extra: { name, version },
  };
}

export function isInTokenOf(
  network: Network,
  terms: { scheme: string; network: string; asset: string },
): boolean {
  return (
    terms.scheme === 'exact' &&
    terms.network === caipOf(network) &&
    sameAddress(terms.asset, network.token.address)
  );
}
