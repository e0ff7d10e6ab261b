import type { ReactNode } from 'react';
import type { WireTask } from '../../main/a2a/wire.ts';
import { QuizResult } from '../features/quiz/quiz-result.tsx';
import { Parts } from './parts.tsx';

interface WireResultProps {
  task: WireTask;
  /** The round of bids that it won. Without one, it is shown from the ledger. */
  roundId?: string;
}

/** What another agent returned, or else its last word on the task. */
export function WireResult({ task: { artifacts, status }, roundId }: WireResultProps): ReactNode {
  const parts = artifacts?.flatMap((artifact) => artifact.parts) ?? status.message?.parts ?? [];
  return (
    <QuizResult parts={parts} ownerId={roundId}>
      <Parts parts={parts} />
    </QuizResult>
  );
}
