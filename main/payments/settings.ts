import { z } from 'zod';
import { SkepError } from '../base/errors.ts';
import { FINEST_DECIMALS, amountSchema } from './money.ts';

export type Hex = `0x${string}`;

export const addressSchema = z
  .string()
  .trim()
  .regex(/^0x[\da-fA-F]{40}$/, 'Write an address as 0x and 40 hexadecimal digits');

const webUrl = z.url({ protocol: /^https?$/ });

/** An EVM chain and the one EIP-3009 token that is used on it. */
export const networkSchema = z.object({
  name: z.string().trim().min(1).max(60),
  chainId: z.int().positive(),
  /** Whether its tokens are worthless. */
  test: z.boolean(),
  rpcUrl: webUrl,
  /** Needed to charge, but not to pay. */
  facilitatorUrl: webUrl.optional(),
  facilitatorTimeoutMs: z.int().min(100).max(600_000).default(30_000),
  token: z.object({
    address: addressSchema,
    symbol: z.string().trim().min(1).max(20),
    decimals: z.int().min(0).max(FINEST_DECIMALS),
    /** The name and version of the token's EIP-712 domain. */
    name: z.string().min(1),
    version: z.string().min(1),
  }),
});

export type Network = z.infer<typeof networkSchema>;

const USDC = { symbol: 'USDC', decimals: 6, version: '2' };
const DEFAULT_NETWORK = 'base-sepolia';

const BUILT_IN_NETWORKS = z.array(networkSchema).parse([
  {
    name: DEFAULT_NETWORK,
    chainId: 84532,
    test: true,
    rpcUrl: 'https://sepolia.base.org',
    facilitatorUrl: 'https://x402.org/facilitator',
    token: { ...USDC, name: 'USDC', address: '0x036CbD53842c5426634e7929541eC2318f3dCF7e' },
  },
  {
    name: 'base',
    chainId: 8453,
    test: false,
    rpcUrl: 'https://mainnet.base.org',
    token: { ...USDC, name: 'USD Coin', address: '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913' },
  },
]);

/** What may be spent without asking, in whole tokens. */
export const capsSchema = z.object({ perRequest: amountSchema, perDay: amountSchema });

export const paymentSettingsSchema = z
  .object({
    /** The one network on which the wallet pays. */
    network: z.string().default(DEFAULT_NETWORK),
    /** Without caps, nothing is paid unattended. */
    caps: capsSchema.optional(),
    /** The owner's networks. One that bears a built-in network's name replaces it. */
    networks: z.array(networkSchema).max(50).default([]),
  })
  .prefault({});

export type PaymentSettings = z.infer<typeof paymentSettingsSchema>;

const priceSchema = z.object({
  amount: amountSchema.regex(/[1-9]/, 'A price must be above zero'),
  token: z.string().default(USDC.symbol),
  network: z.string().default(DEFAULT_NETWORK),
  payTo: addressSchema,
});

export type Price = z.infer<typeof priceSchema>;

/** What an agent charges for each task. A caller pays any one of them, and with none the work is free. */
export const pricesSchema = z.array(priceSchema).max(10).default([]);

const costSchema = priceSchema
  .omit({ payTo: true })
  .extend({ pay_to_address: addressSchema })
  .transform(({ pay_to_address, ...price }): Price => ({ ...price, payTo: pay_to_address }));

/** Bindu's `execution_cost`: one price, or a list. */
export const executionCostSchema = z.preprocess((cost) => [cost].flat(), z.array(costSchema));

export function networksOf({ networks }: PaymentSettings): Network[] {
  return [...new Map([...BUILT_IN_NETWORKS, ...networks].map((network) => [network.name, network])).values()];
}

export function caipOf({ chainId }: Network): `eip155:${number}` {
  return `eip155:${chainId}`;
}

/** By its name or its CAIP-2 id. */
export function findNetwork(settings: PaymentSettings, name: string): Network {
  const networks = networksOf(settings);
  const found = networks.findLast((network) => network.name === name || caipOf(network) === name);
  if (found) return found;
  const known = networks.map((network) => network.name).join(', ');
  throw new SkepError(
    'network-unknown',
    `There is no payment network "${name}". Choose one of ${known}, or add it.`,
  );
}

export function sameAddress(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}
