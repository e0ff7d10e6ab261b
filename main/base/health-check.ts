import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';

/** Asks over a new connection, as a caller would, and checks that the answer is this agent's. */
export async function askHealth(
  url: string,
  did: string,
  signal: AbortSignal,
  path = '/health',
): Promise<void> {
  // The owner's certificate names the public address, not this one. The DID shows who answers.
  const options = { signal, agent: false, rejectUnauthorized: false };
  const request = (url.startsWith('https:') ? https : http).get(new URL(path, url), options);
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const health = (await json(response)) as { application?: { agent_did?: string } };
  if (response.statusCode !== 200) throw new Error(`/health answered with HTTP ${response.statusCode}.`);
  if (health.application?.agent_did !== did) throw new Error(`Something else answers at ${url}.`);
}
