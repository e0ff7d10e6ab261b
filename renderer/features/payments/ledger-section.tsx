import { Button, Paper, Switch, Table, Text } from '@mantine/core';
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
  errorBeside,
  ErrorNote,
  RelativeTime,
  Section,
  StateBadge,
  type Tone,
} from '../../kit/index.ts';
import { Remedy } from './remedy.tsx';

const TONES: Record<LedgerEntry['status'], Tone> = {
  paid: 'good',
  owed: 'warn',
  unknown: 'busy',
  void: 'idle',
};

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
        <Text component="div" c="dimmed" maw={220}>
          {transaction && <Copyable label={t('ledger.transaction')} value={transaction} />}
        </Text>
      </Table.Td>
      <Table.Td ta="right" title={network} td={status === 'void' ? 'line-through' : undefined}>
        {direction === 'income' ? '+' : '−'}
        {amount} {token}
      </Table.Td>
      <Table.Td>
        <StateBadge tone={TONES[status]}>{t(`status.${status}`)}</StateBadge>
      </Table.Td>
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
      <ErrorNote error={errorBeside(entries, ledger.error)} />
      <Paper withBorder>
        {entries?.length === 0 ? (
          <Empty
            icon={IconReceipt}
            title={t(owedOnly ? 'ledger.nothingOwed' : 'ledger.empty')}
            description={!owedOnly && t('ledger.emptyHint')}
          />
        ) : (
          <Table.ScrollContainer minWidth={600} type="native">
            <Table layout="fixed" horizontalSpacing="sm">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th w={96}>{t('ledger.time')}</Table.Th>
                  <Table.Th>{t('ledger.agent')}</Table.Th>
                  <Table.Th w={130} ta="right">
                    {t('ledger.amount')}
                  </Table.Th>
                  <Table.Th w={160}>{t('ledger.status')}</Table.Th>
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
