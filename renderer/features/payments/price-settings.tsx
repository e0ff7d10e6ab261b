import { Anchor, Button, Group, Paper, Select, Stack, Text, TextInput } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Price } from '../../../main/payments/settings.ts';
import { type Agent, trpc } from '../../api/client.ts';
import { ErrorNote, notify, Section, useDraft } from '../../kit/index.ts';

/** Edits the agent's first price, and keeps any others as they are. */
export function PriceSettings({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('payments');
  const settings = useQuery(trpc.payments.settings.queryOptions()).data;
  const [changes, setChanges, discard] = useDraft<Partial<Price> | null>(`price.${agent.id}`, null);
  const save = useMutation(
    trpc.payments.setPrices.mutationOptions({
      meta: { inline: true },
      onSuccess() {
        discard();
        notify(t('saved'));
      },
    }),
  );
  if (!settings) return null;

  const [stored, ...others] = agent.settings.prices;
  const shown = { amount: '', payTo: '', network: settings.network.name, ...stored, ...changes };
  const token = settings.networks.find(({ name }) => name === shown.network)?.token.symbol;
  const change = (more: Partial<Price>): void => setChanges({ ...changes, ...more });
  const prices = shown.amount.trim() ? [{ ...shown, token }, ...others] : [];
  return (
    <Section title={t('price.title')} description={t('price.hint')}>
      <Paper withBorder p="md">
        <Stack gap="sm">
          <Group gap="sm" align="flex-end">
            <TextInput
              label={t('price.amount')}
              placeholder={t('price.free')}
              w={150}
              inputMode="decimal"
              rightSectionWidth={52}
              rightSection={
                <Text size="xs" c="dimmed">
                  {token}
                </Text>
              }
              value={shown.amount}
              onChange={({ target }) => change({ amount: target.value })}
            />
            <Select
              label={t('network.label')}
              w={150}
              data={settings.networks.map(({ name }) => name)}
              value={shown.network}
              onChange={(network) => network && change({ network })}
            />
            <TextInput
              label={t('price.payTo')}
              placeholder="0x…"
              flex="1 1 240px"
              spellCheck={false}
              value={shown.payTo}
              onChange={({ target }) => change({ payTo: target.value })}
            />
            <Button
              variant="default"
              disabled={!changes}
              loading={save.isPending}
              onClick={() => save.mutate({ id: agent.id, prices })}
            >
              {t('price.save')}
            </Button>
          </Group>
          {changes && (
            <Group gap={8} role="status">
              <Text size="xs" c="dimmed">
                {t('price.unsaved')}
              </Text>
              <Anchor component="button" size="xs" onClick={discard}>
                {t('agents:form.discard')}
              </Anchor>
            </Group>
          )}
          <ErrorNote error={save.error} />
        </Stack>
      </Paper>
    </Section>
  );
}
