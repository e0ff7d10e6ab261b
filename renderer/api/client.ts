import { MutationCache, QueryClient } from '@tanstack/react-query';
import { TRPCClientError, createTRPCClient, createWSClient, httpLink, splitLink, wsLink } from '@trpc/client';
import type { inferRouterInputs, inferRouterOutputs } from '@trpc/server';
import { createTRPCOptionsProxy } from '@trpc/tanstack-react-query';
import { t } from 'i18next';
import type { AppRouter } from '../../main/host/api/router.ts';
import { notifyError } from '../kit/index.ts';

export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;
export type Agent = Outputs['agents']['list'][number];

const TOKEN_KEY = 'skep.token';

/** Moves the token from the address, where history and screenshots would show it, into storage. */
function takeToken(): string {
  const offered = new URLSearchParams(location.search).get('token');
  if (offered) {
    localStorage.setItem(TOKEN_KEY, offered);
    history.replaceState(null, '', location.pathname + location.hash);
  }
  return localStorage.getItem(TOKEN_KEY) ?? '';
}

const token = takeToken();
const headers = { authorization: `Bearer ${token}` };

const fetchHost: typeof fetch = (url, init) =>
  fetch(url, init).catch(() => Promise.reject(new Error(t('unreachable'))));

/** Calls one of the routes that carry files as bytes. It fails as `api` does. */
export async function transfer(route: string, body?: FormData): Promise<Response> {
  const response = await fetchHost(`/api/${route}`, { method: 'POST', headers, body });
  if (!response.ok) throw TRPCClientError.from((await response.json()) as object);
  return response;
}

const socket = createWSClient({
  url: `${location.origin.replace(/^http/, 'ws')}/api`,
  connectionParams: { token },
  retryDelayMs: (attempt) => Math.min(250 * 2 ** attempt, 2000),
});

export const api = createTRPCClient<AppRouter>({
  links: [
    splitLink({
      condition: ({ type }) => type === 'subscription',
      true: wsLink({ client: socket }),
      false: httpLink({ url: '/api', methodOverride: 'POST', fetch: fetchHost, headers }),
    }),
  ],
});

export const queryClient = new QueryClient({
  // The host is on this computer: being offline means nothing, and it says when to refetch.
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: 'always' },
  },
  mutationCache: new MutationCache({
    onError(error, _input, _context, { meta }) {
      if (!meta?.inline) notifyError(error);
    },
    onSettled(_output, _error, _input, _context, { options }) {
      const router = (options.mutationKey?.[0] as string[] | undefined)?.[0];
      if (router) void refresh(router);
    },
  }),
});

export const trpc = createTRPCOptionsProxy<AppRouter>({ client: api, queryClient });

/**
 * Refetches what the page shows of one router. Cancelling a fetch under way would starve a busy view,
 * and trusting it would miss the change, so it is waited for; callers that wait together share the next.
 */
export async function refresh(router: string): Promise<void> {
  const queryKey = [[router]];
  await queryClient.refetchQueries({ queryKey, fetchStatus: 'fetching' }, { cancelRefetch: false });
  await queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false });
}
