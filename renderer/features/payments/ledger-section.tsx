import { Button, Paper, Stack, Switch, Table, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { IconDownload, IconReceipt } from '@tabler/icons-react';
import { keepPreviousData, useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { LedgerEntry } from '../../../main/payments/statement.ts';
import { api, trpc } from '../../api/client.ts';
import {
  Copyable,
  download,
  Empty,
  ErrorNote,
  RelativeTime,
  Section,
  StateBadge,
  type Tone,
} from '../../kit/index.ts';
import { TaskStateBadge } from '../../tasks/task-state.tsx';
import { WireResult } from '../../tasks/wire-result.tsx';

const TONES: Record<LedgerEntry['status'], Tone> = {
  paid: 'good',
  owed: 'warn',
  unknown: 'busy',
  void: 'idle',
};

function Remedy({ entry }: { entry: LedgerEntry }): ReactNode {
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

function Row({ entry }: { entry: LedgerEntry }): ReactNode {
  const { t } = useTranslation('payments');
  const { at, direction, status, agent, amount, token, network, transaction } = entry;
  return (
    <Table.Tr>
      <Table.Td>
        <RelativeTime at={at} />
      </Table.Td>
      <Table.Td>
        <Text truncate title={agent}>
          {t(`ledger.${direction}`, { agent })}
        </Text>
      </Table.Td>
      <Table.Td ta="right" title={network} td={status === 'void' ? 'line-through' : undefined}>
        {direction === 'income' ? '+' : '−'}
        {amount} {token}
      </Table.Td>
      <Table.Td>
        <StateBadge tone={TONES[status]}>{t(`status.${status}`)}</StateBadge>
      </Table.Td>
      <Table.Td>{transaction && <Copyable label={t('ledger.transaction')} value={transaction} />}</Table.Td>
      <Table.Td ta="right">
        <Remedy entry={entry} />
      </Table.Td>
    </Table.Tr>
  );
}

export function LedgerSection(): ReactNode {
  const { t } = useTranslation('payments');
  const [owedOnly, setOwedOnly] = useState(false);
  const ledger = useInfiniteQuery(
    trpc.payments.ledger.infiniteQueryOptions(
      { owedOnly },
      { getNextPageParam: (page) => page.nextCursor, placeholderData: keepPreviousData },
    ),
  );
  const exportCsv = useMutation({
    mutationFn: async () => download('skep-ledger.csv', await api.payments.csv.query(), 'text/csv'),
  });
  const entries = ledger.data?.pages.flatMap((page) => page.entries);
  const actions = (
    <>
      <Switch
        mr="xs"
        label={t('ledger.owedOnly')}
        checked={owedOnly}
        onChange={({ target }) => setOwedOnly(target.checked)}
      />
      <Button
        variant="default"
        leftSection={<IconDownload size={16} />}
        loading={exportCsv.isPending}
        onClick={() => exportCsv.mutate()}
      >
        {t('ledger.export')}
      </Button>
    </>
  );
  return (
    <Section title={t('ledger.title')} actions={actions}>
      <ErrorNote error={ledger.error} />
      <Paper withBorder>
        {entries?.length === 0 ? (
          <Empty
            icon={IconReceipt}
            title={t(owedOnly ? 'ledger.nothingOwed' : 'ledger.empty')}
            description={!owedOnly && t('ledger.emptyHint')}
          />
        ) : (
          <Table.ScrollContainer minWidth={760} type="native">
            <Table layout="fixed">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th w={90}>{t('ledger.time')}</Table.Th>
                  <Table.Th>{t('ledger.agent')}</Table.Th>
                  <Table.Th w={130} ta="right">
                    {t('ledger.amount')}
                  </Table.Th>
                  <Table.Th w={150}>{t('ledger.status')}</Table.Th>
                  <Table.Th w={130}>{t('ledger.transaction')}</Table.Th>
                  <Table.Td w={130} />
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {entries?.map((entry) => (
                  <Row key={entry.id} entry={entry} />
                ))}
              </Table.Tbody>
            </Table>
          </Table.ScrollContainer>
        )}
      </Paper>
      {ledger.hasNextPage && (
        <Button
          variant="default"
          mx="auto"
          loading={ledger.isFetchingNextPage}
          onClick={() => void ledger.fetchNextPage()}
        >
          {t('ledger.older')}
        </Button>
      )}
    </Section>
  );
}
