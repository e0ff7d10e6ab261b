import { type ReactNode, useSyncExternalStore } from 'react';
import { formatDateTime, formatRelative } from './format.ts';

const listeners = new Set<() => void>();
let now = Date.now();

// One clock for the page's lifetime, so that every age on it changes in the same render.
setInterval(() => {
  now = Date.now();
  for (const listener of listeners) listener();
}, 1000);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** "12s ago" or "in 5m", kept current. `at` is in epoch milliseconds. */
export function RelativeTime({ at }: { at: number }): ReactNode {
  const text = useSyncExternalStore(subscribe, () => formatRelative(at - now));
  return (
    <time dateTime={new Date(at).toISOString()} title={formatDateTime(at)} style={{ whiteSpace: 'nowrap' }}>
      {text}
    </time>
  );
}
