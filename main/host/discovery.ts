import { createHmac, randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SkepError } from '../base/errors.ts';
import type { HostAddress } from './client.ts';

const PROBE_TIMEOUT_MS = 5_000;

function addressFile(home: string): string {
  return join(home, 'host.json');
}

/** Where the folder's host last listened. It may be gone, and another program may have its port. */
export async function lastAddress(home: string): Promise<HostAddress | undefined> {
  try {
    const { url, token } = JSON.parse(await readFile(addressFile(home), 'utf8')) as HostAddress;
    return token ? { url: new URL(url).origin, token } : undefined;
  } catch {
    return undefined;
  }
}

export function announce(home: string, address: HostAddress): Promise<void> {
  return writeFile(addressFile(home), JSON.stringify(address), { mode: 0o600 });
}

export function proofOfToken(token: string, challenge: string): string {
  return createHmac('sha256', token).update(challenge).digest('hex');
}

export async function findRunningHost(home: string): Promise<HostAddress | undefined> {
  const address = await lastAddress(home);
  return address && (await answersAt(address)) ? address : undefined;
}

/** A panel's URL as `SKEP_ATTACH` gives it. */
export function remoteAddress(panel: string): HostAddress {
  const url = parsed(panel);
  const token = url?.searchParams.get('token');
  if (url && token && /^(https:|http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:|$))/.test(url.origin))
    return { url: url.origin, token };
  throw new SkepError(
    'bad-panel-url',
    "SKEP_ATTACH must be a panel's URL with its token. Use https://…/?token=…, or http://127.0.0.1:PORT/?token=… through a tunnel.",
  );
}

/** The token goes only to a listener that has first shown that it knows it. */
export async function answersAt(address: HostAddress): Promise<boolean> {
  const challenge = randomUUID();
  const proof = await fetch(`${address.url}/proof?challenge=${challenge}`, {
    signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
  })
    .then((response) => response.text())
    .catch(() => undefined);
  return proof === proofOfToken(address.token, challenge);
}

/** The shell also runs on Electrons whose Node has no `URL.parse`. */
function parsed(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}
