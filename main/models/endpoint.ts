import type { ClientOptions } from '@langchain/openai';
import { z } from 'zod';

/** An OpenAI-compatible server. */
export interface Endpoint {
  /** The base address, such as `http://127.0.0.1:11434/v1`. */
  url: string;
  key?: string;
}

export const endpointUrlSchema = z
  .url({ protocol: /^https?$/, error: 'Give an address that starts with http:// or https://.', abort: true })
  .refine((url) => !new URL(url).password, 'Leave the password out of the address, and give it as the key.')
  .transform((text) => {
    // People paste anything from the bare host to the full completions address.
    const { origin, pathname } = new URL(text);
    return origin + (pathname.replace(/\/+$/, '').replace(/\/chat\/completions$/, '') || '/v1');
  });

/** A key that cannot go in a header would be quoted in the HTTP client's error. */
export const apiKeySchema = z
  .string()
  .trim()
  .regex(/^[\x20-\x7e]*$/, 'The key holds a line break or a character outside ASCII. Copy it again.');

export function isLoopback({ url }: Endpoint): boolean {
  return ['127.0.0.1', 'localhost', '[::1]'].includes(new URL(url).hostname);
}

/** Settings for LangChain that keep the `OPENAI_*` variables from reaching another provider. */
export function clientOptions(
  { url, key }: Endpoint,
  fetcher = fetch,
): { apiKey: string; maxRetries: number; configuration: ClientOptions } {
  return {
    apiKey: key || 'none',
    maxRetries: 0,
    configuration: { baseURL: url, organization: null, project: null, logLevel: 'off', fetch: fetcher },
  };
}
