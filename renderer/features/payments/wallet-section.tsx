import { Button, Group, PasswordInput, Select, Stack, Text, TextInput } from '@mantine/core';
import { IconPencil, IconPlus } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Network } from '../../../main/payments/settings.ts';
import { type Outputs, trpc } from '../../api/client.ts';
import {
  Copyable,
  errorBeside,
  ErrorNote,
  IconButton,
  IN_DIALOG,
  notify,
  Section,
  SettingRow,
  SettingRows,
} from '../../kit/index.ts';
import { UnlockButton } from '../identity/unlock-prompt.tsx';
import { NetworkDialog } from './network-dialog.tsx';

type Settings = Outputs['payments']['settings'];

function NewWallet(): ReactNode {
  const { t } = useTranslation('payments');
  const [privateKey, setPrivateKey] = useState('');
  const create = useMutation(trpc.payments.createWallet.mutationOptions(IN_DIALOG));
  const failure = create.error?.data?.reason === 'invalid-input' ? t('wallet.badKey') : create.error;
  return (
    <SettingRow
      label={t('wallet.none')}
      description={
        <Stack gap={6}>
          {t('wallet.noneHint')}
          <ErrorNote error={failure} />
        </Stack>
      }
    >
      {() => (
        <Group gap={8} wrap="nowrap">
          <PasswordInput
            w={200}
            autoComplete="off"
            aria-label={t('wallet.key')}
            placeholder={t('wallet.key')}
            value={privateKey}
            onChange={({ target }) => setPrivateKey(target.value)}
          />
          <Button
            loading={create.isPending}
            onClick={() => create.mutate({ privateKey: privateKey || undefined })}
          >
            {t(privateKey ? 'wallet.import' : 'wallet.create')}
          </Button>
        </Group>
      )}
    </SettingRow>
  );
}

function Funds({ address, symbol }: { address: string; symbol: string }): ReactNode {
  const { t } = useTranslation('payments');
  const balance = useQuery(trpc.payments.balance.queryOptions(undefined, { refetchInterval: 30_000 }));
  return (
    <>
      <SettingRow label={t('wallet.address')} description={t('wallet.addressHint', { symbol })}>
        {() => <Copyable label={t('wallet.address')} value={address} />}
      </SettingRow>
      <SettingRow
        label={t('wallet.balance')}
        description={<ErrorNote error={errorBeside(balance.data, balance.error)} />}
      >
        {() => <Text fw={600}>{balance.isSuccess ? `${balance.data} ${symbol}` : '–'}</Text>}
      </SettingRow>
    </>
  );
}

function Caps({ caps, spentToday, network }: Settings): ReactNode {
  const { t } = useTranslation('payments');
  const stored = caps ?? { perRequest: '', perDay: '' };
  const [shown, setShown] = useState(stored);
  const save = useMutation(
    trpc.payments.setCaps.mutationOptions({ onSuccess: () => void notify(t('saved')) }),
  );
  const unchanged = shown.perRequest === stored.perRequest && shown.perDay === stored.perDay;
  return (
    <SettingRow
      label={t('caps.label')}
      description={t(caps ? 'caps.on' : 'caps.off', { spent: `${spentToday} ${network.token.symbol}` })}
    >
      {() => (
        <Group gap={8} wrap="nowrap" align="flex-end">
          {(['perRequest', 'perDay'] as const).map((cap) => (
            <TextInput
              key={cap}
              w={100}
              inputMode="decimal"
              label={t(`caps.${cap}`)}
              value={shown[cap]}
              onChange={({ target }) => setShown({ ...shown, [cap]: target.value })}
            />
          ))}
          <Button
            variant="default"
            disabled={unchanged}
            onClick={() => save.mutate({ caps: shown.perRequest || shown.perDay ? shown : undefined })}
          >
            {t('save')}
          </Button>
        </Group>
      )}
    </SettingRow>
  );
}

export function WalletSection(): ReactNode {
  const { t } = useTranslation('payments');
  const settings = useQuery(trpc.payments.settings.queryOptions()).data;
  const wallet = useQuery(trpc.payments.wallet.queryOptions());
  const choose = useMutation(trpc.payments.useNetwork.mutationOptions());
  const [editing, setEditing] = useState<Network | 'new'>();
  if (!settings) return null;
  const { network, networks, caps } = settings;
  return (
    <Section title={t('wallet.title')} description={t('wallet.hint')}>
      <ErrorNote error={errorBeside(wallet.data, wallet.error)}>
        {wallet.error?.data?.reason === 'vault-locked' && <UnlockButton />}
      </ErrorNote>
      <SettingRows>
        {wallet.data === null && <NewWallet />}
        {wallet.data && <Funds address={wallet.data} symbol={network.token.symbol} />}
        <SettingRow
          label={t('network.label')}
          description={t(network.test ? 'network.testHint' : 'network.realHint')}
        >
          {(names) => (
            <Group gap={4} wrap="nowrap">
              <Select
                {...names}
                w={200}
                data={networks.map(({ name }) => name)}
                value={network.name}
                onChange={(name) => name && choose.mutate({ name })}
              />
              <IconButton icon={IconPencil} label={t('network.edit')} onClick={() => setEditing(network)} />
              <IconButton icon={IconPlus} label={t('network.add')} onClick={() => setEditing('new')} />
            </Group>
          )}
        </SettingRow>
        <Caps key={JSON.stringify(caps)} {...settings} />
      </SettingRows>
      {editing && (
        <NetworkDialog
          network={editing === 'new' ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}
