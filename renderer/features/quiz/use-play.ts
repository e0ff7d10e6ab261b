import { useState } from 'react';
import type { Letter, Question } from '../../../main/quiz/quiz.ts';

export const LETTERS: Letter[] = ['A', 'B', 'C', 'D'];

export type Outcome = 'right' | 'wrong' | undefined;

export interface Play {
  /** The question on show. One past the last is the score. */
  index: number;
  picks: (Letter | undefined)[];
  outcomes: Outcome[];
  score: number;
  go: (index: number) => void;
  /** On to the next question that has no answer yet, or else to the score. */
  next: () => void;
  pick: (letter: Letter) => void;
  /** Takes back these answers and shows the first of their questions. */
  reopen: (indexes: number[]) => void;
}

/** One run through a quiz of `count` questions, not all of which may have arrived. */
export function usePlay(questions: Question[], count: number): Play {
  const [index, setIndex] = useState(0);
  const [picked, setPicked] = useState<Play['picks']>([]);
  const picks = Array.from({ length: count }, (_, place) => picked[place]);
  const outcomes = picks.map(
    (pick, place): Outcome => pick && (pick === questions[place]?.answer ? 'right' : 'wrong'),
  );
  const go = (place: number): void => setIndex(Math.max(0, Math.min(place, count)));
  return {
    index,
    picks,
    outcomes,
    score: outcomes.filter((outcome) => outcome === 'right').length,
    go,
    next: () => go([...picks, undefined].findIndex((pick, place) => place > index && !pick)),
    pick(letter) {
      if (questions[index] && !picks[index]) setPicked(picks.with(index, letter));
    },
    reopen(indexes) {
      setPicked(picks.map((pick, place) => (indexes.includes(place) ? undefined : pick)));
      go(indexes[0] ?? 0);
    },
  };
}
