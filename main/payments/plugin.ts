import { Refusal } from '../a2a/http.ts';
import type { Admission, EdgePlugin, Work } from '../a2a/served-agent.ts';
import type { Ledger } from './ledger.ts';
import { type Offer, PaymentError, offersOf } from './offer.ts';
import { PAYMENT_HEADERS, QUOTE_HEADER, RECEIPT_HEADERS } from './protocol.ts';
import type { Price } from './settings.ts';
import { type Till, receiptMetadata, receiptOf } from './till.ts';

const X402_EXTENSION = 'https://github.com/google-a2a/a2a-x402/v0.1';
const RETRY_AFTER_SECONDS = 15;

export interface ChargingOptions {
  ledger: Ledger;
  till: Till;
  /** Empty while the agent works for free. */
  prices: () => Price[];
  agent: () => { name: string; description: string; did: string };
}

/** Admits a new task only once it is paid for. A reply to a task's own question costs nothing more. */
export function chargingPlugin({ ledger, till, prices, agent }: ChargingOptions): EdgePlugin {
  async function refusalOf(
    { code, message }: PaymentError,
    offers: Offer[],
    baseUrl: string,
  ): Promise<Refusal> {
    // Anything but 402, which a client would answer by paying again.
    if (code !== 'payment-required') {
      const headers = { 'retry-after': String(RETRY_AFTER_SECONDS) };
      return new Refusal({ status: 503, headers, body: { error: message, reason: code } });
    }
    const { encodePaymentRequiredHeader } = await import('@x402/core/http');
    const accepts = offers.map((offer) => offer.requirements);
    const quote = { x402Version: 2, error: message, resource: { url: `${baseUrl}/` }, accepts };
    return new Refusal({
      status: 402,
      headers: { [QUOTE_HEADER]: encodePaymentRequiredHeader(quote), 'cache-control': 'no-store' },
      body: { ...quote, agent: { ...agent(), agentCard: `${baseUrl}/.well-known/agent.json` } },
    });
  }

  async function admit({ request, baseUrl, message, task, undo }: Work): Promise<Admission | undefined> {
    if (prices().length === 0 || task.sequence > 0) return undefined;
    const { encodePaymentResponseHeader } = await import('@x402/core/http');
    const offers = await offersOf(prices(), await ledger.settings.get());
    const header = PAYMENT_HEADERS.map((name) => request.headers[name]?.toString()).find(Boolean);
    try {
      const payment = await till.charge(task, message, offers, header);
      undo.defer(() => till.release(payment, task));
      const receipt = encodePaymentResponseHeader(receiptOf(payment));
      const headers = Object.fromEntries(RECEIPT_HEADERS.map((name) => [name, receipt]));
      return { metadata: receiptMetadata(payment), headers };
    } catch (error) {
      throw error instanceof PaymentError ? await refusalOf(error, offers, baseUrl) : error;
    }
  }

  return {
    admit,
    cardExtensions: () =>
      prices().length === 0
        ? []
        : [
            {
              uri: X402_EXTENSION,
              description: 'Each task is paid for first, by x402.',
              params: { prices: prices() },
            },
          ],
  };
}
