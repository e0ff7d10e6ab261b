import type { ReactNode } from 'react';
import { RemovedAgents } from './removed-agents.tsx';

export function DataSettings(): ReactNode {
  return <RemovedAgents />;
}
