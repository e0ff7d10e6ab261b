import { Anchor } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { memo, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { type Agent, api, refresh, trpc } from '../api/client.ts';
import { ErrorNote, useDraft } from '../kit/index.ts';
import { isActive, isPaused } from '../tasks/task-state.tsx';
import { progressOf, useTask } from '../tasks/use-task.ts';
import { Chat } from './chat.tsx';
import { Turn } from './turn.tsx';

const SHOWN_TURNS = 30;

const StoredTurn = memo(function StoredTurn({ taskKey: key }: { taskKey: number }): ReactNode {
  const { t } = useTranslation('tasks');
  const { data, error } = useTask(key);
  const cancel = useMutation(trpc.tasks.cancel.mutationOptions());
  if (!data) return <ErrorNote error={error} />;
  const { task, signature } = data;
  return (
    <Turn {...task} signature={signature} progress={progressOf(data)}>
      {(isActive(task.state) || isPaused(task.state)) && (
        <Anchor component="button" size="xs" c="dimmed" onClick={() => cancel.mutate({ key })}>
          {t('cancel')}
        </Anchor>
      )}
      <Anchor component={Link} href={`/agents/${task.agentId}/tasks/${key}`} size="xs" c="dimmed">
        {t('details')}
      </Anchor>
    </Turn>
  );
});

/** Sends signed requests to the agent's own port, and shows them from the task history. */
export function AgentChat({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('chat');
  const agentId = agent.id;
  const [contextId, setContextId] = useDraft(`context.${agentId}`, `panel-${agentId}`);
  const { data } = useQuery(trpc.tasks.list.queryOptions({ agentId, contextId, limit: SHOWN_TURNS }));
  const tasks = data?.tasks ?? [];
  const asking = tasks[0] && isPaused(tasks[0].state) ? tasks[0].id : undefined;
  const hint = asking ? 'answer' : agent.runner === 'quiz' ? 'quiz' : 'message';
  return (
    <Chat
      draftKey={`message.${agentId}`}
      name={agent.name}
      description={agent.description}
      examples={agent.skills.flatMap(({ examples }) => examples)}
      disabled={!agent.url}
      placeholder={t(`placeholder.${agent.url ? hint : 'stopped'}`)}
      turns={tasks.toReversed().map(({ key }) => (
        <StoredTurn key={key} taskKey={key} />
      ))}
      onSend={async (parts) => {
        await api.remote.send.mutate({ target: agentId, parts, contextId, taskId: asking });
        await refresh('tasks');
      }}
      onReset={() => setContextId(crypto.randomUUID())}
    />
  );
}
