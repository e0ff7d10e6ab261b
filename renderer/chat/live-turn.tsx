import { Anchor } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { memo, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { trpc } from '../api/client.ts';
import { ErrorNote } from '../kit/index.ts';
import { useTask } from '../tasks/use-task.ts';
import { StoredTurn } from './turn.tsx';

/** Follows one of this host's tasks, with the means to cancel it and a link to its details. */
export const LiveTurn = memo(function LiveTurn({ taskKey: key }: { taskKey: number }): ReactNode {
  const { t } = useTranslation('tasks');
  const { data, error } = useTask(key);
  const cancel = useMutation(trpc.tasks.cancel.mutationOptions());
  if (!data) return <ErrorNote error={error} />;
  return (
    <StoredTurn detail={data} onCancel={() => cancel.mutate({ key })}>
      <Anchor component={Link} href={`/agents/${data.task.agentId}/tasks/${key}`} size="xs" c="dimmed">
        {t('details')}
      </Anchor>
    </StoredTurn>
  );
});
