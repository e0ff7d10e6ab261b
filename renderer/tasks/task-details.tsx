import { Anchor, Button, CloseButton, Group, SegmentedControl, Stack, Textarea } from '@mantine/core';
import { IconDownload, IconRefresh } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useAgentNames } from '../agents/use-agents.ts';
import { api, trpc } from '../api/client.ts';
import { sendPaying } from '../features/payments/send-paying.ts';
import { Loading } from '../app/boundary.tsx';
import { StoredTurn } from '../chat/turn.tsx';
import {
  CodeBlock,
  Copyable,
  download,
  ErrorNote,
  Facts,
  FilterBar,
  formatDateTime,
  formatNumber,
  IconButton,
  notify,
  PageBody,
  Section,
  useDraft,
} from '../kit/index.ts';
import { isActive, isPaused } from './task-state.tsx';
import classes from './tasks.module.css';
import { Timeline } from './timeline.tsx';
import { useCallerName } from './use-caller-name.ts';
import { type TaskDetail, usageOf, useTask } from './use-task.ts';

const VIEWS = ['conversation', 'details', 'wire'] as const;

function Answer({ taskKey: key }: { taskKey: number }): ReactNode {
  const { t } = useTranslation('tasks');
  const [text, setText, forget] = useDraft(`answer.${key}`, '');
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

function Details({ detail }: { detail: TaskDetail }): ReactNode {
  const { t } = useTranslation('tasks');
  const { task, timeline } = detail;
  const agent = useAgentNames()[task.agentId];
  const callerName = useCallerName();
  const usage = usageOf(detail);
  const cost = usage?.costMicroUsd;
  const versions = Object.entries((task.metadata['skep.skills'] ?? {}) as Record<string, unknown>);
  return (
    <>
      <Facts
        labelWidth={100}
        items={[
          [
            t('column.agent'),
            agent && (
              <Anchor component={Link} href={`/agents/${task.agentId}`}>
                {agent}
              </Anchor>
            ),
          ],
          [
            t('column.caller'),
            <>
              {callerName(task.callerId)}
              <Copyable label={t('column.caller')} value={task.callerId} />
            </>,
          ],
          [t('received'), formatDateTime(task.createdAt)],
          [t('tokens'), usage && t('tokensInOut', { input: usage.inputTokens, output: usage.outputTokens })],
          [
            t('cost'),
            cost !== undefined &&
              formatNumber(cost / 1e6, { style: 'currency', currency: 'USD', maximumFractionDigits: 6 }),
          ],
          [
            t('skillVersion'),
            versions.map(([name, revision]) => `${name} @ ${String(revision).slice(0, 8)}`).join(', '),
          ],
          [t('id'), <Copyable label={t('id')} value={task.id} />],
          [t('context'), <Copyable label={t('context')} value={task.contextId} />],
        ]}
      />
      <Section title={t('timeline')}>
        <Timeline events={timeline} />
      </Section>
    </>
  );
}

function Wire({ taskKey: key }: { taskKey: number }): ReactNode {
  const { t } = useTranslation('tasks');
  const { data, error } = useQuery(trpc.tasks.wire.queryOptions({ key }, { gcTime: 0 }));
  if (!data) return error ? <ErrorNote error={error} /> : <Loading />;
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
        {data && view === 'conversation' && <StoredTurn detail={data} />}
        {data && view === 'conversation' && isPaused(data.task.state) && <Answer taskKey={taskKey} />}
        {data && view === 'details' && <Details detail={data} />}
        {data && view === 'wire' && <Wire taskKey={taskKey} />}
      </PageBody>
    </section>
  );
}
