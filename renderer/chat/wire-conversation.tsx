import { Button, Divider } from '@mantine/core';
import { skipToken, useMutation } from '@tanstack/react-query';
import { useSubscription } from '@trpc/tanstack-react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Message, Part, TaskState } from '../../main/tasks/task.ts';
import { api, trpc } from '../api/client.ts';
import { sendPaying } from '../features/payments/send-paying.ts';
import { ErrorNote, useBulkyDraft } from '../kit/index.ts';
import { isActive, isPaused } from '../tasks/task-state.tsx';
import { type Exchange, idOf, newestOf, type Snapshot } from './exchanges.ts';
import { Turn } from './turn.tsx';

export interface Conversation {
  turns: ReactNode[];
  /** The agent waits for an answer. */
  isAsking: boolean;
  send: (parts: Part[]) => Promise<void>;
  reset: () => void;
}

const stateOf = ({ task }: Snapshot): TaskState =>
  task.status.state === 'unknown' ? 'working' : task.status.state;

function historyOf({ said, task: { status, history } }: Exchange): Message[] {
  const last = history?.at(-1);
  const reply = status.message ?? (last?.role === 'agent' ? last : undefined);
  return reply && !said.some(({ messageId }) => messageId === reply.messageId) ? [...said, reply] : said;
}

function WireTurn({
  target,
  exchange: kept,
  onSettled,
}: {
  target: string;
  exchange: Exchange;
  onSettled: (next: Snapshot) => void;
}): ReactNode {
  const { t } = useTranslation('tasks');
  // Pieces of an answer are not worth storing: after a reload the task is followed again.
  const [streamed, setStreamed] = useState<Snapshot>();
  const exchange = isActive(stateOf(kept)) ? { ...kept, ...streamed } : kept;
  const onChange = (next: Snapshot): void => (isActive(stateOf(next)) ? setStreamed(next) : onSettled(next));
  const state = stateOf(exchange);
  const task = { target, taskId: exchange.task.id };
  const { error, reset } = useSubscription(
    trpc.remote.follow.subscriptionOptions(isActive(state) ? task : skipToken, { onData: onChange }),
  );
  const cancel = useMutation({
    async mutationFn() {
      await api.remote.cancel.mutate(task);
      onChange(await api.remote.wait.query(task));
    },
  });
  return (
    <div>
      {kept.followsGap && <Divider label={t('chat:dropped')} mb="md" />}
      <Turn
        state={state}
        target={target}
        history={historyOf(exchange)}
        artifacts={exchange.task.artifacts ?? []}
        signature={exchange.signature}
        onCancel={() => cancel.mutate()}
      />
      <ErrorNote error={error}>
        <Button variant="default" size="xs" onClick={reset}>
          {t('retry')}
        </Button>
      </ErrorNote>
    </div>
  );
}

/** A conversation read from the agent's own replies. This browser keeps its newest turns until it is reset. */
export function useWireConversation(target: string): Conversation {
  const [exchanges, update] = useBulkyDraft<Exchange>(`conversation.${target}`);
  const last = exchanges.at(-1);
  const asking = last && isPaused(stateOf(last)) ? last : undefined;

  async function send(parts: Part[]): Promise<void> {
    const sent = await sendPaying({
      target,
      parts,
      contextId: last?.task.contextId,
      taskId: asking?.task.id,
    });
    const said: Message[] = [
      ...(asking ? historyOf(asking) : []),
      { messageId: crypto.randomUUID(), role: 'user', parts },
    ];
    const exchange = { ...sent, said, followsGap: asking?.followsGap };
    update((all) => newestOf([...all.filter(({ task }) => task.id !== asking?.task.id), exchange]));
  }

  const turns = exchanges.map((exchange) => (
    <WireTurn
      key={idOf(exchange)}
      target={target}
      exchange={exchange}
      onSettled={(next) =>
        // Not by the task's id: another tab may have answered its question already.
        update((all) =>
          newestOf(all.map((each) => (idOf(each) === idOf(exchange) ? { ...each, ...next } : each))),
        )
      }
    />
  ));
  return { turns, isAsking: asking !== undefined, send, reset: () => update(() => []) };
}
