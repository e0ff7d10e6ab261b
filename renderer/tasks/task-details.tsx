import { Button, CloseButton, Group, SegmentedControl, Stack, Textarea } from '@mantine/core';
import { IconDownload, IconRefresh } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { AgentLink } from '../agents/agent-name.tsx';
import { api, trpc } from '../api/client.ts';
import { sendPaying } from '../features/payments/send-paying.ts';
import { StoredTurn } from '../chat/turn.tsx';
import {
  CodeBlock,
  download,
  ErrorNote,
  FilterBar,
  IconButton,
  Loading,
  notify,
  PageBody,
  useDraft,
} from '../kit/index.ts';
import { TaskFacts } from './task-facts.tsx';
import { isActive, isPaused } from './task-state.tsx';
import classes from './tasks.module.css';
import { type TaskDetail, useTask } from './use-task.ts';

const VIEWS = ['conversation', 'details', 'wire'] as const;

function Answer({ task: { key, id } }: Pick<TaskDetail, 'task'>): ReactNode {
  const { t } = useTranslation('tasks');
  // After a restore, another task may have this key.
  const [text, setText, forget] = useDraft(`answer.${key}.${id}`, '');
  const answer = useMutation(trpc.tasks.answer.mutationOptions({ onSuccess: forget }));
  return (
    <Stack gap={8} align="flex-end">
      <Textarea
        w="100%"
        autosize
        minRows={3}
        maxRows={10}
        label={t('answer')}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Button disabled={!text.trim()} loading={answer.isPending} onClick={() => answer.mutate({ key, text })}>
        {t('send')}
      </Button>
    </Stack>
  );
}

function Wire({ taskKey: key }: { taskKey: number }): ReactNode {
  const { t } = useTranslation('tasks');
  const { data, error } = useQuery(trpc.tasks.wire.queryOptions({ key }, { gcTime: 0 }));
  if (!data) return <Loading error={error} />;
  return <CodeBlock label={t('view.wire')} value={JSON.stringify(data, null, 2)} maxHeight={2000} />;
}

function Actions({ task: { key, id, agentId, state, history } }: Pick<TaskDetail, 'task'>): ReactNode {
  const { t } = useTranslation('tasks');
  const cancel = useMutation(trpc.tasks.cancel.mutationOptions());
  const again = useMutation({ mutationFn: sendPaying, onSuccess: () => notify(t('sentAgain')) });
  const save = useMutation({
    mutationFn: () => api.tasks.wire.query({ key }),
    onSuccess: (wire) => download(`task-${id}.json`, JSON.stringify(wire, null, 2), 'application/json'),
  });
  const parts = history.flatMap((message) => (message.role === 'user' ? message.parts : []));
  return (
    <>
      {isActive(state) || isPaused(state) ? (
        <Button variant="default" size="xs" loading={cancel.isPending} onClick={() => cancel.mutate({ key })}>
          {t('cancelTask')}
        </Button>
      ) : (
        <IconButton
          icon={IconRefresh}
          label={t('runAgain')}
          loading={again.isPending}
          onClick={() => again.mutate({ target: agentId, parts, metadata: history[0]?.metadata })}
        />
      )}
      <IconButton
        icon={IconDownload}
        label={t('exportTask')}
        loading={save.isPending}
        onClick={() => save.mutate()}
      />
    </>
  );
}

export function TaskDetails({ taskKey, onClose }: { taskKey: number; onClose: () => void }): ReactNode {
  const { t } = useTranslation('tasks');
  const { data, error } = useTask(taskKey);
  const [view, setView] = useDraft<(typeof VIEWS)[number]>('taskView', 'conversation');
  return (
    <section className={classes.detail} aria-label={t('task')}>
      <FilterBar>
        <SegmentedControl
          size="xs"
          aria-label={t('task')}
          data={VIEWS.map((value) => ({ value, label: t(`view.${value}`) }))}
          value={view}
          onChange={setView}
        />
        <Group gap={4} ml="auto" wrap="nowrap">
          {data && <Actions task={data.task} />}
          <CloseButton onClick={onClose} />
        </Group>
      </FilterBar>
      <PageBody>
        {!data && (error ? <ErrorNote error={error} /> : <Loading />)}
        {data && view === 'conversation' && (
          <StoredTurn detail={data}>
            <AgentLink id={data.task.agentId} size="xs" c="dimmed" />
          </StoredTurn>
        )}
        {data && view === 'conversation' && isPaused(data.task.state) && <Answer task={data.task} />}
        {data && view === 'details' && <TaskFacts detail={data} />}
        {data && view === 'wire' && <Wire taskKey={taskKey} />}
      </PageBody>
    </section>
  );
}
