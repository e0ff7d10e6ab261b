import { Checkbox, SimpleGrid, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Network } from '../../../main/payments/settings.ts';
import { trpc } from '../../api/client.ts';
import { fieldText, FormDialog, IN_DIALOG } from '../../kit/index.ts';

export function NetworkDialog({ network, onClose }: { network?: Network; onClose: () => void }): ReactNode {
  const { t } = useTranslation('payments');
  const save = useMutation(trpc.payments.saveNetwork.mutationOptions({ ...IN_DIALOG, onSuccess: onClose }));
  const field = (name: string, value: string | number | undefined, required = true): ReactNode => (
    <TextInput name={name} label={t(`network.${name}`)} defaultValue={value} required={required} />
  );

  function submit(form: FormData): void {
    const text = (name: string): string => fieldText(form, name)?.trim() ?? '';
    save.mutate({
      ...network,
      name: text('name'),
      chainId: Number(text('chainId')),
      test: form.has('test'),
      rpcUrl: text('rpcUrl'),
      facilitatorUrl: text('facilitatorUrl') || undefined,
      token: {
        address: text('tokenAddress'),
        symbol: text('symbol'),
        decimals: Number(text('decimals')),
        name: text('domainName'),
        version: text('domainVersion'),
      },
    });
  }

  const token = network?.token;
  return (
    <FormDialog
      size="lg"
      onClose={onClose}
      title={t(network ? 'network.edit' : 'network.add')}
      action={t('save')}
      request={save}
      onSubmit={submit}
    >
      <SimpleGrid cols={2} spacing="sm">
        {field('name', network?.name)}
        {field('chainId', network?.chainId)}
      </SimpleGrid>
      {field('rpcUrl', network?.rpcUrl)}
      {field('facilitatorUrl', network?.facilitatorUrl, false)}
      {field('tokenAddress', token?.address)}
      <SimpleGrid cols={4} spacing="sm">
        {field('symbol', token?.symbol)}
        {field('decimals', token?.decimals)}
        {field('domainName', token?.name)}
        {field('domainVersion', token?.version)}
      </SimpleGrid>
      <Checkbox name="test" label={t('network.isTest')} defaultChecked={network?.test} />
    </FormDialog>
  );
}
