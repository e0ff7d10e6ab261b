import { Anchor, Group, Loader, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Verdict } from '../../main/a2a/result-signature.ts';
import type { Message, Part, TaskState } from '../../main/tasks/task.ts';
import { PlanGraph } from '../features/colony/plan-graph.tsx';
import { QuizResult } from '../features/quiz/quiz-result.tsx';
import { CopyIcon, ErrorNote } from '../kit/index.ts';
import { Parts, textOf } from '../tasks/parts.tsx';
import { SignatureBadge } from '../tasks/signature.tsx';
import { isActive, isPaused, TASK_TONES, TaskStateBadge } from '../tasks/task-state.tsx';
import { type Progress, progressOf, type TaskDetail } from '../tasks/use-task.ts';
import classes from './chat.module.css';

interface TurnProps {
  state: TaskState;
  history: Message[];
  artifacts: { parts: Part[] }[];
  signature: Verdict;
  progress?: Progress;
  /** Of a task that this host stores. */
  taskKey?: number;
  /** The agent's id, for any other task. */
  target?: string;
  /** Shown between the messages and the answer. */
  plan?: ReactNode;
  /** The host's code for why it failed. */
  failureCode?: string;
  onCancel?: () => void;
  /** More for the line under the answer. */
  children?: ReactNode;
}

/** One task as a conversation: its messages, then the answer as it arrives. */
export function Turn({
  state,
  history,
  artifacts,
  signature,
  progress,
  taskKey,
  target,
  plan,
  failureCode,
  onCancel,
  children,
}: TurnProps): ReactNode {
  const { t } = useTranslation('tasks');
  const answer = artifacts.flatMap(({ parts }) => parts);
  const last = history.at(-1);
  const reason = TASK_TONES[state] === 'bad' && last?.role === 'agent' ? last : undefined;
  // Some agents put their answer in the history too.
  const repeated = answer.length > 0 && last?.role === 'agent' && textOf(last.parts) === textOf(answer);
  const messages = reason || repeated ? history.slice(0, -1) : history;
  return (
    <Stack gap="sm">
      {messages.map(({ role, parts }, index) => (
        <div key={index} className={role === 'user' ? classes.own : undefined}>
          <Parts parts={parts} typed={role === 'user'} />
        </div>
      ))}
      {plan}
      <QuizResult
        parts={answer}
        streamed={state === 'working' ? progress?.data : undefined}
        taskKey={taskKey}
        ownerId={target}
      >
        {state === 'working' && progress?.text && <Parts parts={[{ kind: 'text', text: progress.text }]} />}
        {answer.length > 0 && <Parts parts={answer} />}
      </QuizResult>
      <ErrorNote error={reason && { code: failureCode, message: textOf(reason.parts) }} />
      <Group gap="xs" mih={24} fz="xs">
        <Group gap="xs" role="status">
          {isActive(state) ? (
            <>
              <Loader size={12} />
              <Text size="xs" c="dimmed">
                {progress?.note ?? t(`state.${state}`)}
              </Text>
            </>
          ) : state === 'completed' ? (
            <SignatureBadge verdict={signature} />
          ) : (
            <TaskStateBadge state={state} />
          )}
        </Group>
        {onCancel && (isActive(state) || isPaused(state)) && (
          <Anchor component="button" size="xs" c="dimmed" onClick={onCancel}>
            {t('cancel')}
          </Anchor>
        )}
        {children}
        {textOf(answer) && <CopyIcon label={t('result')} value={textOf(answer)} />}
      </Group>
    </Stack>
  );
}

export function StoredTurn({
  detail,
  ...more
}: { detail: TaskDetail } & Pick<TurnProps, 'onCancel' | 'children'>): ReactNode {
  const { key, state, history, artifacts } = detail.task;
  return (
    <Turn
      {...{ state, history, artifacts }}
      signature={detail.signature}
      progress={progressOf(detail)}
      taskKey={key}
      plan={<PlanGraph task={detail.task} />}
      failureCode={detail.timeline.findLast(({ code }) => code)?.code}
      {...more}
    />
  );
}
