import { createTRPCClient, httpLink, type TRPCClient } from '@trpc/client';
import type { AppRouter } from './api/router.ts';

export interface HostAddress {
  /** The control API's origin. */
  url: string;
  token: string;
}

export type HostClient = TRPCClient<AppRouter>;

export function connectToHost({ url, token }: HostAddress): HostClient {
  const headers = { authorization: `Bearer ${token}` };
  return createTRPCClient<AppRouter>({
    links: [httpLink({ url: `${url}/api`, headers, methodOverride: 'POST' })],
  });
}

export function panelUrl({ url, token }: HostAddress): string {
  return `${url}/?token=${token}`;
}
