import { useEffect, useState } from 'react';
import { api, queryClient, refresh } from './client.ts';

const RESUBSCRIBE_MS = 2000;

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
          const keys = queryClient
            .getQueryCache()
            .getAll()
            .map(({ queryKey }) => queryKey[0]);
          for (const router of new Set(keys.flatMap((path) => (Array.isArray(path) ? String(path[0]) : []))))
            void refresh(router);
        },
        onData(topics) {
          for (const topic of topics) void refresh(topic);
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
