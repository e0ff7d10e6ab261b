import { Paper, Table, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { ErrorNote, Section, SettingRow, SettingRows, formatNumber } from '../../kit/index.ts';
import { OptionalNumber } from './optional-number.tsx';

const dollars = (amount: number): string =>
  formatNumber(amount, { style: 'currency', currency: 'USD', maximumFractionDigits: 4 });

export function SpendingSection(): ReactNode {
  const { t } = useTranslation('models');
  const today = useQuery(trpc.models.spending.queryOptions()).data;
  const setCap = useMutation(trpc.models.setCap.mutationOptions());
  if (!today) return null;
  const { capUsd, spentUsd, models } = today;
  const unpriced = models.reduce((sum, { unpricedCalls }) => sum + unpricedCalls, 0);
  return (
    <Section title={t('spending.title')} description={t('spending.today', { amount: dollars(spentUsd) })}>
      {capUsd !== null && spentUsd >= capUsd && <ErrorNote error={t('spending.reached')} />}
      <SettingRows>
        <SettingRow label={t('spending.cap')} description={t('spending.capHint')}>
          {(names) => (
            <OptionalNumber
              {...names}
              leftSection="$"
              placeholder={t('spending.noCap')}
              value={capUsd}
              onSave={(usd) => setCap.mutate({ usd })}
            />
          )}
        </SettingRow>
      </SettingRows>
      {models.length > 0 && (
        <Paper withBorder>
          <Table horizontalSpacing="md" tabularNums ta="right">
            <Table.Thead>
              <Table.Tr>
                <Table.Th>{t('model')}</Table.Th>
                {['calls', 'input', 'output', 'cost'].map((column) => (
                  <Table.Th key={column} ta="right">
                    {t(`spending.${column}`)}
                  </Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {models.map((row) => (
                <Table.Tr key={row.model}>
                  <Table.Td ta="left">{row.model}</Table.Td>
                  <Table.Td>{formatNumber(row.calls)}</Table.Td>
                  <Table.Td>{formatNumber(row.inputTokens)}</Table.Td>
                  <Table.Td>{formatNumber(row.outputTokens)}</Table.Td>
                  <Table.Td>
                    {row.unpricedCalls === row.calls ? t('facts.unknown') : dollars(row.costMicroUsd / 1e6)}
                  </Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Paper>
      )}
      {unpriced > 0 && <Text c="honey">{t('spending.unpriced', { count: unpriced })}</Text>}
    </Section>
  );
}
