import type { PaymentPayload, PaymentRequirements } from '@x402/core/types';
import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { fromUnits, toUnits } from './money.ts';
import { type Authorization, authorizationSchema, isInTokenOf, requirementsOf } from './protocol.ts';
import { type Network, type PaymentSettings, type Price, findNetwork, sameAddress } from './settings.ts';

/** An authorisation that is never used stays "outcome unknown" until it expires, so that must be soon. */
const LONGEST_VALIDITY_SECONDS = 2 * 60 * 60;

/** A price, in the terms that a facilitator understands. */
export interface Offer {
  network: Network & { facilitatorUrl: string };
  requirements: PaymentRequirements;
}

/** A payment that meets an offer on its face. Its signature and funds are the facilitator's to check. */
export interface Tender extends Offer {
  payload: PaymentPayload;
  authorization: Authorization;
}

export class PaymentError extends SkepError<
  'payment-required' | 'payment-unknown' | 'facilitator-unreachable'
> {
  override name = 'PaymentError';
}

export function unpaid(message: string): PaymentError {
  return new PaymentError('payment-required', message);
}

/** Throws when nobody could pay a price, or when the money would be lost. */
export function offersOf(prices: Price[], settings: PaymentSettings): Promise<Offer[]> {
  return Promise.all(prices.map((price) => offerOf(price, settings)));
}

async function offerOf(price: Price, settings: PaymentSettings): Promise<Offer> {
  const { isAddress, zeroAddress } = await import('viem');
  const network = findNetwork(settings, price.network);
  const { name, facilitatorUrl, token } = network;
  const units = toUnits(price.amount, token.decimals);
  const invalid = (message: string): SkepError => new SkepError('price-invalid', message);
  if (price.token.toLowerCase() !== token.symbol.toLowerCase()) {
    throw invalid(`${name} has no token ${price.token}. Set the price in ${token.symbol}.`);
  }
  if (toUnits(fromUnits(units, token.decimals)) !== toUnits(price.amount)) {
    throw invalid(
      `${token.symbol} has ${token.decimals} decimal places, and ${price.amount} has more. Round the price.`,
    );
  }
  if (!isAddress(price.payTo) || price.payTo === zeroAddress) {
    throw invalid(
      `${price.payTo} is mistyped, or is an address that nobody holds. Copy the payee's address again.`,
    );
  }
  if (!facilitatorUrl)
    throw invalid(`${name} has no facilitator to settle payments. Add one to the network.`);
  return {
    network: { ...network, facilitatorUrl },
    requirements: requirementsOf(network, units, price.payTo),
  };
}

const paymentSchema = z.object({
  x402Version: z.literal(2),
  accepted: z.object({ scheme: z.string(), network: z.string(), asset: z.string() }),
  payload: z.object({ authorization: authorizationSchema, signature: z.string().regex(/^0x[\da-fA-F]+$/) }),
});

export async function readTender(header: string, offers: Offer[]): Promise<Tender> {
  const { decodePaymentSignatureHeader } = await import('@x402/core/http');
  const { accepted, payload } = await Promise.try(() =>
    paymentSchema.parse(decodePaymentSignatureHeader(header)),
  ).catch(() => {
    throw unpaid(
      'The payment header is not an x402 version 2 payment with an EIP-3009 authorisation. Sign the quote.',
    );
  });
  const { authorization } = payload;
  const offer = offers.find(
    ({ network, requirements }) =>
      isInTokenOf(network, accepted) &&
      sameAddress(authorization.to, requirements.payTo) &&
      BigInt(authorization.value) === BigInt(requirements.amount),
  );
  if (!offer)
    throw unpaid(
      "The payment's amount, payee, token or network differs from the quote. Sign the quote as it stands.",
    );
  const secondsLeft = Number(authorization.validBefore) - Date.now() / 1000;
  if (secondsLeft <= 0) throw unpaid('The authorisation has expired. Sign a new one.');
  if (secondsLeft > LONGEST_VALIDITY_SECONDS) {
    throw unpaid(
      "The authorisation is valid for over two hours. Sign one that expires within the quote's maxTimeoutSeconds.",
    );
  }
  // Rebuilt from the checked parts, so that the facilitator settles exactly what the ledger records.
  return { ...offer, authorization, payload: { x402Version: 2, accepted: offer.requirements, payload } };
}
