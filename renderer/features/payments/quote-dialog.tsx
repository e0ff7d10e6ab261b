import { Button, Group, Stack, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { t } from 'i18next';
import type { ReactNode } from 'react';
import type { Quote } from '../../../main/payments/order.ts';
import { Facts } from '../../kit/index.ts';

function QuoteDetails({ quote, onAnswer }: { quote: Quote; onAnswer: (pay: boolean) => void }): ReactNode {
  const price = `${quote.amount} ${quote.token}`;
  const inFull = (text: string): ReactNode => (
    <Text span ff="monospace" size="xs" style={{ overflowWrap: 'anywhere' }}>
      {text}
    </Text>
  );
  return (
    <Stack>
      <Text fz={26} fw={600} lh={1.1}>
        {price}
      </Text>
      <Facts
        labelWidth={90}
        items={[
          [
            t('payments:network.label'),
            `${quote.network} · ${t(quote.test ? 'payments:network.test' : 'payments:network.real')}`,
          ],
          [t('payments:price.payTo'), inFull(quote.payTo)],
          [t('payments:ledger.agent'), inFull(quote.url)],
        ]}
      />
      <Text c="dimmed">{t('payments:quote.final')}</Text>
      <Group justify="flex-end" gap={8}>
        <Button variant="default" data-autofocus onClick={() => onAnswer(false)}>
          {t('payments:quote.decline')}
        </Button>
        <Button onClick={() => onAnswer(true)}>{t('payments:quote.pay', { price })}</Button>
      </Group>
    </Stack>
  );
}

/** Whether the owner pays. Closing the dialog gives no answer. */
export function askToPay(
  quote: Quote,
  agent: string = new URL(quote.url).host,
): Promise<boolean | undefined> {
  return new Promise((resolve) => {
    const answer = (pay: boolean): void => {
      resolve(pay);
      modals.close(id);
    };
    const id = modals.open({
      size: 500,
      title: t('payments:quote.title', { agent }),
      children: <QuoteDetails quote={quote} onAnswer={answer} />,
      onClose: () => resolve(undefined),
    });
  });
}
