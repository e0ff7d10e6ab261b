import type { PaymentRequirements } from '@x402/core/types';
import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { fromUnits } from './money.ts';
import type { Quote } from './order.ts';
import { QUOTE_HEADER, type Terms, isInTokenOf, termsSchema } from './protocol.ts';
import { type Network, caipOf, sameAddress } from './settings.ts';

const QUOTE_BYTES = 256 * 1024;

/** A 402 reply. */
export interface Demand {
  url: string;
  reason: string;
  accepts: unknown[];
}

// Looser than the x402 library's schema, as Bindu's quote names no resource.
const demandSchema = z.object({ error: z.string().nullish(), accepts: z.array(z.unknown()) });

const requirementsSchema = z.looseObject({
  ...termsSchema.shape,
  scheme: z.string(),
  maxTimeoutSeconds: z.int().positive(),
  extra: z.looseObject({ assetTransferMethod: z.literal('eip3009').optional() }).nullish(),
});

/** The standard puts the quote in a header, and Bindu puts it in the body. */
export async function readDemand(url: string, response: Response): Promise<Demand> {
  const { decodePaymentRequiredHeader, readLimitedText } = await import('@x402/core/http');
  const header = response.headers.get(QUOTE_HEADER);
  try {
    const body = await readLimitedText(response, QUOTE_BYTES);
    const { error, accepts } = demandSchema.parse(
      header ? decodePaymentRequiredHeader(header) : JSON.parse(body),
    );
    return { url, reason: error?.slice(0, 300) ?? 'it gave no reason.', accepts };
  } catch {
    return { url, reason: 'its reply is not an x402 quote.', accepts: [] };
  }
}

export function isWithin(quoted: Terms, bid: Terms): boolean {
  return (
    quoted.network === bid.network &&
    sameAddress(quoted.asset, bid.asset) &&
    sameAddress(quoted.payTo, bid.payTo) &&
    BigInt(quoted.amount) <= BigInt(bid.amount)
  );
}

/** The cheapest of the terms that the wallet can meet. */
export function chooseTerms(
  { url, accepts }: Demand,
  network: Network,
): { requirements: PaymentRequirements; quote: Quote } {
  const [terms] = accepts
    .flatMap((offered) => requirementsSchema.safeParse(offered).data ?? [])
    .filter((offered) => isInTokenOf(network, offered))
    .sort((a, b) => Number(BigInt(a.amount) - BigInt(b.amount)));
  const { name, test, token } = network;
  if (!terms) {
    throw new SkepError(
      'quote-unpayable',
      `The agent does not take ${token.symbol} on ${name}, which is what the wallet pays in. Change the wallet's network, or choose another agent.`,
    );
  }
  const amount = fromUnits(BigInt(terms.amount), token.decimals);
  return {
    requirements: { ...terms, network: caipOf(network), extra: terms.extra ?? {} },
    quote: { url, amount, token: token.symbol, network: name, test, payTo: terms.payTo },
  };
}
