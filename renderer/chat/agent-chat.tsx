import { Anchor } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { memo, type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { type Agent, refresh, trpc } from '../api/client.ts';
import { SampleButton, useQuizControls } from '../features/quiz/use-quiz-controls.tsx';
import { sendPaying } from '../features/payments/send-paying.ts';
import { ErrorNote, useDraft } from '../kit/index.ts';
import { isActive, isPaused } from '../tasks/task-state.tsx';
import { useTask } from '../tasks/use-task.ts';
import { Chat, Examples } from './chat.tsx';
import { StoredTurn } from './turn.tsx';
import { type Conversation, useWireConversation } from './wire-conversation.tsx';

const SHOWN_TURNS = 30;

const ChatTurn = memo(function ChatTurn({ taskKey: key }: { taskKey: number }): ReactNode {
  const { t } = useTranslation('tasks');
  const { data, error } = useTask(key);
  const cancel = useMutation(trpc.tasks.cancel.mutationOptions());
  if (!data) return <ErrorNote error={error} />;
  const { task } = data;
  return (
    <StoredTurn detail={data}>
      {(isActive(task.state) || isPaused(task.state)) && (
        <Anchor component="button" size="xs" c="dimmed" onClick={() => cancel.mutate({ key })}>
          {t('cancel')}
        </Anchor>
      )}
      <Anchor component={Link} href={`/agents/${task.agentId}/tasks/${key}`} size="xs" c="dimmed">
        {t('details')}
      </Anchor>
    </StoredTurn>
  );
});

function useStoredConversation(agentId: string): Conversation {
  const [unused] = useState(() => crypto.randomUUID());
  const [contextId, setContextId] = useDraft(`context.${agentId}`, unused);
  const { data } = useQuery(trpc.tasks.list.queryOptions({ agentId, contextId, limit: SHOWN_TURNS }));
  const tasks = data?.tasks ?? [];
  const asking = tasks[0] && isPaused(tasks[0].state) ? tasks[0].id : undefined;
  return {
    turns: tasks.toReversed().map(({ key }) => <ChatTurn key={key} taskKey={key} />),
    isAsking: asking !== undefined,
    async send(parts) {
      setContextId(contextId);
      await sendPaying({ target: agentId, parts, contextId, taskId: asking });
      await refresh('tasks');
    },
    reset: () => setContextId(crypto.randomUUID()),
  };
}

/** Sends signed requests to the agent's own port, and shows them from the task history. */
export function AgentChat({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('chat');
  const agentId = agent.id;
  const stored = useStoredConversation(agentId);
  // The Python core passes on no ids, so its tasks cannot be found in the history by their context.
  const overTheWire = useWireConversation(agentId);
  const { turns, isAsking, send, reset } = agent.settings.core === 'bindu' ? overTheWire : stored;
  const quiz = useQuizControls(agentId);
  const makesQuizzes = agent.runner === 'quiz';
  const hint = isAsking ? 'answer' : makesQuizzes ? 'quiz' : 'message';
  return (
    <Chat
      draftKey={`message.${agentId}`}
      name={agent.name}
      description={agent.description}
      starters={(onText) =>
        makesQuizzes ? <SampleButton onText={onText} /> : <Examples skills={agent.skills} onText={onText} />
      }
      controls={makesQuizzes && quiz.controls}
      disabled={!agent.url}
      placeholder={t(`placeholder.${agent.url ? hint : 'stopped'}`)}
      turns={turns}
      onSend={(typed) => send(makesQuizzes ? quiz.withChoices(typed) : typed)}
      onReset={reset}
    />
  );
}
