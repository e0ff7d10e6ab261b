import { useEffect, useState } from 'react';
import { api, queryClient, refresh } from './client.ts';

const RESUBSCRIBE_MS = 2000;
const SHORTEST_REST_MS = 100;
const LONGEST_REST_MS = 2000;

/** The topics being refreshed, each with whether it has changed again meanwhile. */
const refreshing = new Map<string, boolean>();

/** Rests between refreshes for several times what one took, so that a busy host is not made busier. */
async function follow(topic: string): Promise<void> {
  const alreadyFollowed = refreshing.has(topic);
  refreshing.set(topic, true);
  if (alreadyFollowed) return;
  while (refreshing.get(topic)) {
    refreshing.set(topic, false);
    const began = performance.now();
    await refresh(topic);
    const restMs = Math.min(LONGEST_REST_MS, SHORTEST_REST_MS + 4 * (performance.now() - began));
    await new Promise((resolve) => setTimeout(resolve, restMs));
  }
  refreshing.delete(topic);
}

function topicsInUse(): string[] {
  const paths = queryClient
    .getQueryCache()
    .getAll()
    .map(({ queryKey }) => queryKey[0]);
  return [...new Set(paths.flatMap((path) => (Array.isArray(path) ? String(path[0]) : [])))];
}

/** Keeps every view current. Returns false while the host cannot be reached. */
export function useConnection(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(() => {
    let timer: number | undefined;
    const subscribe = (): { unsubscribe: () => void } =>
      api.host.changes.subscribe(undefined, {
        onStarted() {
          setConnected(true);
          // Anything may have changed while nobody was listening.
          for (const topic of topicsInUse()) void follow(topic);
        },
        onData(topics) {
          for (const topic of topics) void follow(topic);
        },
        onConnectionStateChange({ error }) {
          if (error) setConnected(false);
        },
        onError() {
          setConnected(false);
          timer = window.setTimeout(() => (subscription = subscribe()), RESUBSCRIBE_MS);
        },
      });
    let subscription = subscribe();
    return () => {
      clearTimeout(timer);
      subscription.unsubscribe();
    };
  }, []);
  return connected;
}
