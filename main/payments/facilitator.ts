import type { HTTPFacilitatorClient } from '@x402/core/http';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { PaymentError, type Tender, unpaid } from './offer.ts';

async function facilitatorOf({ network }: Tender): Promise<HTTPFacilitatorClient> {
  const { HTTPFacilitatorClient } = await import('@x402/core/http');
  return new HTTPFacilitatorClient({ url: network.facilitatorUrl, timeoutMs: network.facilitatorTimeoutMs });
}

/** Throws unless the signature is good and the payer has the funds. It moves no money. */
export async function verify(tender: Tender, log: Log): Promise<void> {
  const { VerifyError } = await import('@x402/core/types');
  const facilitator = await facilitatorOf(tender);
  const { isValid, invalidReason } = await facilitator
    .verify(tender.payload, tender.requirements)
    .catch((error: unknown) => {
      if (error instanceof VerifyError) return { isValid: false, invalidReason: error.invalidReason };
      log.error(`The facilitator of ${tender.network.name} could not verify a payment: ${messageOf(error)}`);
      throw new PaymentError(
        'facilitator-unreachable',
        'The payment could not be checked, and nothing was charged. Try again later.',
      );
    });
  if (!isValid) throw unpaid(`The payment was refused: ${invalidReason ?? 'invalid'}. Nothing was charged.`);
}

/**
 * The transaction's hash, or `undefined` when the outcome is unknown. A reported failure is unknown too:
 * a facilitator also reports one when it has sent the transaction and then lost sight of it.
 */
export async function settle(tender: Tender, log: Log): Promise<string | undefined> {
  try {
    const facilitator = await facilitatorOf(tender);
    const { success, transaction, errorReason } = await facilitator.settle(
      tender.payload,
      tender.requirements,
    );
    if (!success) throw new Error(errorReason);
    return transaction;
  } catch (error) {
    log.warn(`The facilitator of ${tender.network.name} did not confirm a settlement: ${messageOf(error)}`);
    return undefined;
  }
}
