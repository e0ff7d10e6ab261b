import { Button, Group, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../api/client.ts';
import { forgetOrphanedDrafts } from '../api/orphaned-drafts.ts';
import { confirmDanger, Section, SettingRow, SettingRows } from '../kit/index.ts';

export function RemovedAgents(): ReactNode {
  const { t } = useTranslation('agents');
  const { data: agents } = useQuery(trpc.agents.removed.queryOptions());
  const restore = useMutation(trpc.agents.restore.mutationOptions());
  const purge = useMutation(trpc.agents.purge.mutationOptions({ onSuccess: forgetOrphanedDrafts }));
  const askToPurge = (id: string, name: string): void =>
    confirmDanger({
      title: t('removed.purgeTitle', { name }),
      body: t('removed.purgeBody'),
      action: t('removed.purge'),
      onConfirm: () => purge.mutate({ id }),
    });
  if (!agents) return null;
  return (
    <Section title={t('removed.title')} description={t('removed.hint')}>
      <SettingRows>
        {agents.length === 0 && (
          <Text c="dimmed" p="md">
            {t('removed.none')}
          </Text>
        )}
        {agents.map(({ id, name, did }) => (
          <SettingRow
            key={id}
            label={name}
            description={
              <Text inherit truncate>
                {did}
              </Text>
            }
          >
            {(names) => (
              <Group gap={8} wrap="nowrap" role="group" {...names}>
                <Button variant="default" size="xs" onClick={() => restore.mutate({ id })}>
                  {t('removed.restore')}
                </Button>
                <Button
                  variant="light"
                  color="red"
                  size="xs"
                  loading={purge.isPending && purge.variables.id === id}
                  onClick={() => askToPurge(id, name)}
                >
                  {t('delete')}
                </Button>
              </Group>
            )}
          </SettingRow>
        ))}
      </SettingRows>
    </Section>
  );
}
