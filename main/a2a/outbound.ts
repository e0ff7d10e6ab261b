// Requests to addresses that callers choose: webhooks and file URLs.
import dns from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Dispatcher, RequestInit, Response } from 'undici';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

export function isLoopback(host: string): boolean {
  const name = withoutBrackets(host);
  return name === 'localhost' || (isIP(name) !== 0 && ipaddr.process(name).range() === 'loopback');
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}

function privateAddress(host: string): SkepError {
  return new SkepError(
    'private-address',
    `${host} is a loopback or private address. Use a public one, or ask the agent's owner to allow private addresses.`,
  );
}

/** The socket connects to the very addresses checked here, so a name cannot change its answer in between. */
const lookUpPublic: LookupFunction = (hostname, options, done) => {
  dns.lookup(hostname, { ...options, all: true }, (error, found) => {
    if (error) done(error, []);
    else if (found.every(({ address }) => isPublicAddress(address))) done(null, found);
    else done(privateAddress(hostname), []);
  });
};

/** An early refusal, for the caller's sake. A name that does not resolve yet passes; connecting checks again. */
export function refusePrivateUrl(url: string): Promise<void> {
  return new Promise((resolve, reject) => {
    lookUpPublic(withoutBrackets(new URL(url).hostname), {}, (error) =>
      error instanceof SkepError ? reject(error) : resolve(),
    );
  });
}

let publicOnly: Dispatcher | undefined;

/** `fetch` that checks each connection, and so each redirect, unless private addresses are allowed. */
export async function guardedFetch(url: string, init: RequestInit, allowPrivate: boolean): Promise<Response> {
  const { Agent, buildConnector, fetch } = await import('undici');
  if (!publicOnly) {
    const connect = buildConnector({ lookup: lookUpPublic, autoSelectFamily: true });
    publicOnly = new Agent({
      connect(target, done) {
        // A literal address never reaches the lookup.
        if (isIP(target.hostname) && !isPublicAddress(target.hostname))
          done(privateAddress(target.hostname), null);
        else connect(target, done);
      },
    });
  }
  try {
    return await fetch(url, { ...init, dispatcher: allowPrivate ? undefined : publicOnly });
  } catch (error) {
    const cause = causeOf(error);
    throw codeOf(cause) === 'private-address' ? cause : unreachable(url, error);
  }
}

function causeOf(error: unknown): unknown {
  return (error instanceof Error && error.cause) || error;
}

/** `fetch` says only "fetch failed"; the reason is in the cause. */
export function unreachable(url: string | URL, error: unknown): SkepError {
  const cause = causeOf(error);
  const reason = messageOf(cause) || codeOf(cause);
  return new SkepError(
    'unreachable',
    `Cannot reach ${new URL(url).origin}: ${reason}. Check the address, and that its server is running.`,
    { cause: error },
  );
}
