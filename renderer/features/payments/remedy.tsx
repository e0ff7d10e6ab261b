import { Button, Stack, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { LedgerEntry } from '../../../main/payments/statement.ts';
import { api, trpc } from '../../api/client.ts';
import { TaskStateBadge } from '../../tasks/task-state.tsx';
import { WireResult } from '../../tasks/wire-result.tsx';

/** What the owner can still do about a payment. */
export function Remedy({ entry }: { entry: LedgerEntry }): ReactNode {
  const { t } = useTranslation('payments');
  const runAgain = useMutation(trpc.payments.runAgain.mutationOptions());
  const reconcile = useMutation(trpc.payments.reconcile.mutationOptions());
  const showResult = useMutation({
    mutationFn: () => api.payments.result.query({ paymentId: entry.id }),
    onSuccess: (task) =>
      modals.open({
        title: t('ledger.spending', { agent: entry.agent }),
        size: 'xl',
        children: (
          <Stack gap="sm">
            {task.status.state !== 'unknown' && <TaskStateBadge state={task.status.state} />}
            <WireResult task={task} />
          </Stack>
        ),
      }),
  });
  const button = {
    size: 'compact-sm',
    variant: 'default',
    loading: runAgain.isPending || reconcile.isPending || showResult.isPending,
  };
  if (entry.status === 'unknown') {
    return (
      <Button {...button} onClick={() => reconcile.mutate()}>
        {t('ledger.check')}
      </Button>
    );
  }
  if (entry.direction === 'spending' && entry.status === 'paid') {
    return (
      <Button {...button} onClick={() => showResult.mutate()}>
        {t('ledger.result')}
      </Button>
    );
  }
  if (entry.status !== 'owed') return null;
  return entry.taskId ? (
    <Button {...button} onClick={() => runAgain.mutate({ paymentId: entry.id })}>
      {t('ledger.runAgain')}
    </Button>
  ) : (
    <Text size="xs" c="dimmed">
      {t('ledger.awaitsCaller')}
    </Text>
  );
}
