// Imported on first use, as viem is slow to load.
import { BaseError, createPublicClient, http, parseAbi, parseEventLogs, type PublicClient } from 'viem';
import { SkepError, messageOf } from '../base/errors.ts';
import type { Payment } from '../storage/payment-store.ts';
import { type Hex, type Network, sameAddress } from './settings.ts';

const TOKEN = parseAbi([
  'function balanceOf(address owner) view returns (uint256)',
  'function authorizationState(address authorizer, bytes32 nonce) view returns (bool)',
  'event AuthorizationUsed(address indexed authorizer, bytes32 indexed nonce)',
  'event AuthorizationCanceled(address indexed authorizer, bytes32 indexed nonce)',
  'event Transfer(address indexed from, address indexed to, uint256 value)',
]);

/** How far this computer's clock may run ahead of the chain's. */
const CLOCK_SLACK_MS = 10 * 60_000;
/** Public nodes refuse to search many blocks at once. */
const BLOCKS_PER_SEARCH = 500n;

export type Outcome = { state: 'paid'; transaction: string } | { state: 'void' | 'unknown' };

async function ask<Answer>(
  network: Network,
  question: (node: PublicClient) => Promise<Answer>,
): Promise<Answer> {
  const node = createPublicClient({ transport: http(network.rpcUrl, { retryCount: 1 }) });
  try {
    const chainId = await node.getChainId();
    if (chainId !== network.chainId) throw new Error(`it serves chain ${chainId}, not ${network.chainId}.`);
    return await question(node);
  } catch (error) {
    // The long message holds the node's URL, which often holds a key.
    const reason = error instanceof BaseError ? error.shortMessage.split('\n', 1).join() : messageOf(error);
    const message = `Cannot read the network ${network.name}: ${reason} Check its RPC address.`;
    throw new SkepError('chain-unreachable', message);
  }
}

export function readBalance(network: Network, owner: string): Promise<bigint> {
  const token = { address: network.token.address as Hex, abi: TOKEN };
  return ask(network, (node) =>
    node.readContract({ ...token, functionName: 'balanceOf', args: [owner as Hex] }),
  );
}

async function firstBlockAt(node: PublicClient, timeMs: number, latest: bigint): Promise<bigint> {
  let [low, high] = [0n, latest];
  while (low < high) {
    const blockNumber = (low + high) / 2n;
    const { timestamp } = await node.getBlock({ blockNumber });
    if (Number(timestamp) * 1000 < timeMs) low = blockNumber + 1n;
    else high = blockNumber;
  }
  return low;
}

/** A spent nonce proves nothing: the payer may have cancelled it, or spent it on another transfer. */
async function traceNonce(node: PublicClient, payment: Payment, latest: bigint): Promise<Outcome> {
  const first = await firstBlockAt(node, payment.created_at - CLOCK_SLACK_MS, latest);
  const args = { authorizer: payment.payer as Hex, nonce: payment.nonce as Hex };
  for (let fromBlock = first; fromBlock <= latest; fromBlock += BLOCKS_PER_SEARCH) {
    const end = fromBlock + BLOCKS_PER_SEARCH - 1n;
    const search = {
      address: payment.asset as Hex,
      abi: TOKEN,
      args,
      fromBlock,
      toBlock: end < latest ? end : latest,
    };
    const [used] = await node.getContractEvents({ ...search, eventName: 'AuthorizationUsed' });
    if (used) {
      const { logs } = await node.getTransactionReceipt({ hash: used.transactionHash });
      // EIP-3009 tokens log the transfer straight after the nonce, which ties the two together in a batch.
      const next = logs.filter(
        (log) => log.logIndex === used.logIndex + 1 && sameAddress(log.address, payment.asset),
      );
      const arrived = parseEventLogs({ abi: TOKEN, eventName: 'Transfer', logs: next }).some(
        ({ args: { to, value } }) => sameAddress(to, payment.payee) && value === BigInt(payment.amount),
      );
      return arrived ? { state: 'paid', transaction: used.transactionHash } : { state: 'void' };
    }
    const [canceled] = await node.getContractEvents({ ...search, eventName: 'AuthorizationCanceled' });
    if (canceled) return { state: 'void' };
  }
  return { state: 'unknown' };
}

/** An unused authorisation stays `unknown` until the chain's own clock has passed its expiry. */
export function readOutcome(network: Network, payment: Payment): Promise<Outcome> {
  return ask(network, async (node) => {
    const block = await node.getBlock();
    const spent = await node.readContract({
      address: payment.asset as Hex,
      abi: TOKEN,
      functionName: 'authorizationState',
      args: [payment.payer as Hex, payment.nonce as Hex],
      blockNumber: block.number,
    });
    if (spent) return traceNonce(node, payment, block.number);
    return { state: Number(block.timestamp) * 1000 >= payment.expires_at ? 'void' : 'unknown' };
  });
}
