import { Badge, Button, Group, Text } from '@mantine/core';
import { IconKey, IconPlus, IconRefresh, IconTrash } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { IconButton, SettingRow, SettingRows, StateBadge, confirmDanger } from '../../kit/index.ts';
import type { Overview, Provider } from './data.ts';
import { AddProviderDialog, ReplaceKeyDialog } from './provider-dialogs.tsx';

/** A server that is started while the screen is open appears by itself. */
const DISCOVERY_MS = 5000;

function ProviderRow({ provider }: { provider: Provider }): ReactNode {
  const { t } = useTranslation('models');
  const { id, name } = provider;
  const models = useQuery(trpc.models.providers.models.queryOptions({ id }));
  const reload = useMutation(trpc.models.providers.reload.mutationOptions());
  const remove = useMutation(trpc.models.providers.remove.mutationOptions());
  const [asksKey, setAsksKey] = useState(false);
  const confirmRemoval = (): void =>
    confirmDanger({
      title: t('removeNamed', { name }),
      body: t('providers.removeBody'),
      action: t('remove'),
      onConfirm: () => remove.mutate({ id }),
    });
  return (
    <SettingRow label={name} description={models.error?.message ?? provider.url}>
      {() => (
        <Group gap={4} wrap="nowrap">
          {provider.fromEnvironment && <Badge mr="xs">{t('providers.fromEnvironment')}</Badge>}
          <Text component="div" mr="xs">
            {models.isError && <StateBadge tone="bad">{t('providers.noList')}</StateBadge>}
            {models.isSuccess && (
              <StateBadge tone="good">{t('providers.models', { count: models.data.length })}</StateBadge>
            )}
          </Text>
          <IconButton
            icon={IconRefresh}
            label={t('providers.reload')}
            onClick={() => reload.mutate({ id })}
          />
          {!provider.fromEnvironment && (
            <>
              <IconButton
                icon={IconKey}
                label={t('providers.replaceKey', { name })}
                onClick={() => setAsksKey(true)}
              />
              <IconButton icon={IconTrash} label={t('removeNamed', { name })} onClick={confirmRemoval} />
            </>
          )}
          {asksKey && <ReplaceKeyDialog provider={provider} onClose={() => setAsksKey(false)} />}
        </Group>
      )}
    </SettingRow>
  );
}

/** The providers that are set up, and the servers on this computer that could be. */
export function ProviderList({ providers }: Pick<Overview, 'providers'>): ReactNode {
  const { t } = useTranslation('models');
  const found = useQuery(
    trpc.models.discover.queryOptions(undefined, { refetchInterval: DISCOVERY_MS }),
  ).data;
  const add = useMutation(trpc.models.providers.add.mutationOptions());
  return (
    <SettingRows>
      {providers.map((provider) => (
        <ProviderRow key={provider.id} provider={provider} />
      ))}
      {found?.map(({ name, url, models }) => (
        <SettingRow
          key={url}
          label={t('providers.found', { name })}
          description={t('providers.models', { count: models.length })}
        >
          {() => (
            <Button variant="default" loading={add.isPending} onClick={() => add.mutate({ name, url })}>
              {t('providers.use', { name })}
            </Button>
          )}
        </SettingRow>
      ))}
      {providers.length === 0 && !found?.length && (
        <Text c="dimmed" p="md">
          {t('providers.none')}
        </Text>
      )}
    </SettingRows>
  );
}

export function AddProviderButton({ presets }: Pick<Overview, 'presets'>): ReactNode {
  const { t } = useTranslation('models');
  const [opened, setOpened] = useState(false);
  return (
    <>
      <Button variant="default" leftSection={<IconPlus size={16} />} onClick={() => setOpened(true)}>
        {t('providers.add')}
      </Button>
      {opened && <AddProviderDialog presets={presets} onClose={() => setOpened(false)} />}
    </>
  );
}
