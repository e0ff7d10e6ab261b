import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Question } from '../../../main/quiz/quiz.ts';
import type { Metadata, Part } from '../../../main/tasks/task.ts';
import { trpc } from '../../api/client.ts';
import { Player } from './player.tsx';

interface QuizResultProps {
  /** The result; empty while the task is working. */
  parts: Part[];
  /** The `data` updates of a working task. */
  streamed?: Metadata[];
  /** With it, a question can be written again from the task's text. */
  taskKey?: number;
  /** For a task that this host does not store, the id of the agent or round of bids that edits go with. */
  ownerId?: string;
  /** Shown when the result holds no quiz. */
  children: ReactNode;
}

const FIRST_QUESTION = /^[#*]+ *\**(Question|Q|问题|第) ?1\b/im;

/** Plays the quiz in any agent's result, from its first streamed question on. */
export function QuizResult({ parts, streamed = [], taskKey, ownerId, children }: QuizResultProps): ReactNode {
  const text = parts
    .flatMap((part) => (part.kind === 'text' && FIRST_QUESTION.test(part.text) ? part.text : []))
    .join('\n');
  const data = [...parts.flatMap((part) => (part.kind === 'data' ? [part.data] : [])), ...streamed].filter(
    (value) => 'questions' in value || 'question' in value,
  );
  const mayBeQuiz = text !== '' || data.length > 0;
  const { data: found, isPending } = useQuery(
    trpc.quiz.find.queryOptions(
      { text, data },
      { enabled: mayBeQuiz, staleTime: 'static', placeholderData: keepPreviousData },
    ),
  );
  if (mayBeQuiz && isPending) return null;
  if (!mayBeQuiz || !found) return children;
  const nameFor = (question?: Question): string =>
    `${taskKey ?? ''}.${question?.question ?? ''}${ownerId ? `.${ownerId}` : ''}`;
  return <Player key={nameFor(found.quiz.questions[0])} nameFor={nameFor} {...found} taskKey={taskKey} />;
}
