import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { x402Facilitator } from '@x402/core/facilitator';
import { encodePaymentSignatureHeader } from '@x402/core/http';
import type { PaymentPayload, PaymentRequirements } from '@x402/core/types';
import { authorizationTypes, toFacilitatorEvmSigner } from '@x402/evm';
import { ExactEvmScheme } from '@x402/evm/exact/facilitator';
import { execaNode } from 'execa';
import PQueue from 'p-queue';
import solc from 'solc';
import { createTestClient, http, parseEther, publicActions, toHex, walletActions, type Hex } from 'viem';
import { generatePrivateKey, privateKeyToAccount, type PrivateKeyAccount } from 'viem/accounts';
import { foundry } from 'viem/chains';
import { onTestFinished } from 'vitest';
import { networkSchema } from '../../main/payments/settings.ts';

const { abi, evm } = JSON.parse(
  solc.compile(
    JSON.stringify({
      language: 'Solidity',
      sources: { token: { content: readFileSync(new URL('token.sol', import.meta.url), 'utf8') } },
      settings: {
        viaIR: true,
        optimizer: { enabled: true },
        outputSelection: { '*': { '*': ['abi', 'evm.deployedBytecode'] } },
      },
    }),
  ),
).contracts.token.TestToken;

export const newAddress = () => privateKeyToAccount(generatePrivateKey()).address;

async function startAnvil(chainId: number) {
  const launcher = createRequire(import.meta.url)
    .resolve('@foundry-rs/anvil/package.json')
    .replace(/package\.json$/, 'bin.mjs');
  const anvil = execaNode(launcher, ['--port', '0', '--accounts', '0', '--chain-id', String(chainId)], {
    reject: false,
    nodeOptions: [],
    ipc: false,
  });
  onTestFinished(async () => {
    anvil.kill();
    await anvil;
  });
  for await (const line of createInterface(anvil.stdout)) {
    const [, address] = /Listening on (\S+)/.exec(line) ?? [];
    if (!address) continue;
    // A full pipe would stall the chain.
    setImmediate(() => anvil.stdout.resume());
    return `http://${address}`;
  }
  throw new Error(`anvil did not start: ${(await anvil).stderr}`);
}

/** Stands between a request to settle and the real settlement, to delay it, drop it or misreport it. */
type Interference = (settle: () => Promise<unknown>) => Promise<unknown>;

export const never = () => new Promise<never>(() => {});

/** A local chain with a token on it, and the x402 library's own facilitator in front of it. */
export async function startChain({ chainId = foundry.id as number, address = newAddress() } = {}) {
  const rpcUrl = await startAnvil(chainId);
  const account = privateKeyToAccount(generatePrivateKey());
  const node = createTestClient({
    mode: 'anvil',
    chain: { ...foundry, id: chainId },
    account,
    transport: http(rpcUrl),
    pollingInterval: 20,
  })
    .extend(publicActions)
    .extend(walletActions);
  await node.setBalance({ address: account.address, value: parseEther('100') });
  await node.setCode({ address, bytecode: `0x${evm.deployedBytecode.object}` });
  const call = async (functionName: string, ...args: unknown[]) =>
    node.waitForTransactionReceipt({ hash: await node.writeContract({ address, abi, functionName, args }) });

  const signer = toFacilitatorEvmSigner({ ...node, address: account.address } as never);
  const real = new x402Facilitator().register(`eip155:${chainId}`, new ExactEvmScheme(signer));
  const transactions = new PQueue({ concurrency: 1 });
  const settle = (payload: PaymentPayload, requirements: PaymentRequirements) =>
    transactions.add(() => real.settle(payload, requirements));
  const facilitator = { settlements: 0, interfere: undefined as Interference | undefined, settle };
  const server = createServer(async (request, response) => {
    const answer = async () => {
      if (request.url === '/supported') return real.getSupported();
      const { paymentPayload, paymentRequirements } = (await json(request)) as Record<string, never>;
      if (request.url === '/verify') return real.verify(paymentPayload, paymentRequirements);
      facilitator.settlements += 1;
      const proceed = () => settle(paymentPayload, paymentRequirements);
      return facilitator.interfere ? facilitator.interfere(proceed) : proceed();
    };
    response.setHeader('content-type', 'application/json').end(JSON.stringify(await answer()));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stopFacilitator = () => void server.close().closeAllConnections();
  onTestFinished(stopFacilitator);

  const token = { address, symbol: 'USDC', decimals: 6, name: 'USDC', version: '2' };
  const facilitatorUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    network: networkSchema.parse({
      name: 'local',
      chainId,
      test: true,
      rpcUrl,
      facilitatorUrl,
      token,
    }),
    facilitator,
    stopFacilitator,
    call,
    balanceOf: (owner: string) =>
      node.readContract({ address, abi, functionName: 'balanceOf', args: [owner] }),
    async newPayer(units = 1_000_000n) {
      const privateKey = generatePrivateKey();
      const payer = privateKeyToAccount(privateKey);
      await call('mint', payer.address, units);
      return { ...payer, privateKey };
    },
    /** Moves the chain's clock past the expiry of every authorisation signed so far. */
    async expireAuthorizations() {
      await node.increaseTime({ seconds: 700 });
      await node.mine({ blocks: 1 });
    },
    mine: (blocks: number) => node.mine({ blocks, interval: 0 }),
  };
}

export type Chain = Awaited<ReturnType<typeof startChain>>;

/** Signs a quote by hand, so that a test can change any of its terms. */
export async function signQuote(
  payer: PrivateKeyAccount,
  accepted: PaymentRequirements,
  changes: Record<string, string> = {},
) {
  const authorization = {
    from: payer.address,
    to: accepted.payTo,
    value: accepted.amount,
    validAfter: '0',
    validBefore: String(Math.floor(Date.now() / 1000) + 600),
    nonce: toHex(crypto.getRandomValues(new Uint8Array(32))),
    ...changes,
  };
  const signature = await payer.signTypedData({
    domain: { ...accepted.extra, chainId: foundry.id, verifyingContract: accepted.asset as Hex },
    types: authorizationTypes,
    primaryType: 'TransferWithAuthorization',
    message: authorization as never,
  });
  const payment = { x402Version: 2, accepted, payload: { authorization, signature } };
  return { payment, nonce: authorization.nonce, header: encodePaymentSignatureHeader(payment) };
}
