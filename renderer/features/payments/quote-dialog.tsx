import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Quote } from '../../../main/payments/demand.ts';
import { Facts } from '../../kit/index.ts';

interface QuoteDialogProps {
  agent: string;
  quote: Quote;
  onApprove: () => void;
  onDecline: () => void;
  onClose: () => void;
}

export function QuoteDialog({ agent, quote, onApprove, onDecline, onClose }: QuoteDialogProps): ReactNode {
  const { t } = useTranslation('payments');
  const price = `${quote.amount} ${quote.token}`;
  const inFull = (text: string): ReactNode => (
    <Text span ff="monospace" size="xs" style={{ overflowWrap: 'anywhere' }}>
      {text}
    </Text>
  );
  return (
    <Modal opened size={500} onClose={onClose} title={t('quote.title', { agent })}>
      <Stack>
        <Text fz={26} fw={600} lh={1.1}>
          {price}
        </Text>
        <Facts
          labelWidth={90}
          items={[
            [t('network.label'), `${quote.network} · ${t(quote.test ? 'network.test' : 'network.real')}`],
            [t('price.payTo'), inFull(quote.payTo)],
            [t('ledger.agent'), inFull(quote.url)],
          ]}
        />
        <Text c="dimmed">{t('quote.final')}</Text>
        <Group justify="flex-end" gap={8}>
          <Button variant="default" data-autofocus onClick={onDecline}>
            {t('quote.decline')}
          </Button>
          <Button onClick={onApprove}>{t('quote.pay', { price })}</Button>
        </Group>
      </Stack>
    </Modal>
  );
}
