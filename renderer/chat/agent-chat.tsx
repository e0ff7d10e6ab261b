import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, refresh, trpc } from '../api/client.ts';
import { MissingModel } from '../features/models/missing-model.tsx';
import { SampleButton, useQuizControls } from '../features/quiz/use-quiz-controls.tsx';
import { sendPaying } from '../features/payments/send-paying.ts';
import { useDraft } from '../kit/index.ts';
import { isPaused } from '../tasks/task-state.tsx';
import { Chat } from './chat.tsx';
import { Examples } from './examples.tsx';
import { SHOWN_TURNS } from './exchanges.ts';
import { LiveTurn } from './live-turn.tsx';
import { type Conversation, useWireConversation } from './wire-conversation.tsx';

function useStoredConversation(agentId: string): Conversation {
  const [unused] = useState(() => crypto.randomUUID());
  const [contextId, setContextId] = useDraft(`context.${agentId}`, unused);
  const { data } = useQuery(trpc.tasks.list.queryOptions({ agentId, contextId, limit: SHOWN_TURNS }));
  const tasks = data?.tasks ?? [];
  const asking = tasks[0] && isPaused(tasks[0].state) ? tasks[0].id : undefined;
  return {
    turns: tasks.toReversed().map(({ key }) => <LiveTurn key={key} taskKey={key} />),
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
      target={agentId}
      name={agent.name}
      description={agent.description}
      starters={(onText) =>
        makesQuizzes ? <SampleButton onText={onText} /> : <Examples skills={agent.skills} onText={onText} />
      }
      notice={<MissingModel agent={agent} />}
      controls={makesQuizzes && quiz.controls}
      disabled={!agent.url}
      placeholder={t(`placeholder.${agent.url ? hint : 'stopped'}`)}
      turns={turns}
      onSend={(typed) => send(makesQuizzes ? quiz.withChoices(typed) : typed)}
      onReset={reset}
    />
  );
}
