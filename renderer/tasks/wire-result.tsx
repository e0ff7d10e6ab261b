import type { ReactNode } from 'react';
import type { WireTask } from '../../main/a2a/wire.ts';
import { QuizResult } from '../features/quiz/quiz-result.tsx';
import { Parts } from './parts.tsx';

/** What another agent returned, or else its last word on the task. */
export function WireResult({ task: { artifacts, status } }: { task: WireTask }): ReactNode {
  const parts = artifacts?.flatMap((artifact) => artifact.parts) ?? status.message?.parts ?? [];
  return (
    <QuizResult parts={parts}>
      <Parts parts={parts} />
    </QuizResult>
  );
}
