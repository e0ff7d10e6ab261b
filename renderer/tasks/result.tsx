import type { ReactNode } from 'react';
import type { Part } from '../../main/tasks/task.ts';
import { Parts } from './parts.tsx';

export function Result({ parts }: { parts: Part[] }): ReactNode {
  return <Parts parts={parts} />;
}
