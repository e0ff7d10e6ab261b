import { Paper, SimpleGrid, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { Page, PageBody } from '../../kit/index.ts';
import { LedgerSection } from './ledger-section.tsx';
import { WalletSection } from './wallet-section.tsx';

function Totals(): ReactNode {
  const { t } = useTranslation('payments');
  const totals = useQuery(trpc.payments.totals.queryOptions()).data;
  return (
    <SimpleGrid cols={3} spacing="sm">
      {(['income', 'spending', 'owed'] as const).map((kind) => (
        <Paper key={kind} withBorder p="md" role="group" aria-label={t(`totals.${kind}`)}>
          <Text size="xs" c="dimmed">
            {t(`totals.${kind}`)}
          </Text>
          {totals?.[kind].map(({ amount, token, network }, index) => (
            <Text key={index} fz={20} fw={600}>
              {amount} {token}{' '}
              <Text span size="xs" c="dimmed" fw={400}>
                {network}
              </Text>
            </Text>
          ))}
          {!totals?.[kind].length && (
            <Text fz={20} fw={600} c="dimmed">
              {totals ? 0 : '–'}
            </Text>
          )}
        </Paper>
      ))}
    </SimpleGrid>
  );
}

export function PaymentsPage(): ReactNode {
  const { t } = useTranslation('payments');
  return (
    <Page title={t('title')} description={t('description')}>
      <PageBody>
        <Totals />
        <WalletSection />
        <LedgerSection />
      </PageBody>
    </Page>
  );
}
