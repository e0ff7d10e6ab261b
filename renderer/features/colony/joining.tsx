import { Button, Group, NumberInput, Stack, Switch } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { confirmDanger, Copyable, portInUse, Section, SettingRow, SettingRows } from '../../kit/index.ts';
import type { ColonyStatus } from './data.ts';

const [THIS_COMPUTER, EVERY_INTERFACE] = ['127.0.0.1', '0.0.0.0'];

function Token({ isFixed }: { isFixed: boolean }): ReactNode {
  const { t } = useTranslation('colony');
  const token = useMutation(trpc.colony.token.mutationOptions({ gcTime: 0 }));
  const renew = useMutation(trpc.colony.renewToken.mutationOptions({ onSuccess: () => token.mutate() }));
  const confirmRenewal = (): void =>
    confirmDanger({
      title: t('token.renewTitle'),
      body: t('token.renewBody'),
      action: t('token.renew'),
      onConfirm: () => renew.mutate(),
    });
  return (
    <Group gap={8} wrap="nowrap" maw="65%">
      {token.data ? (
        <Copyable label={t('token.label')} value={token.data} />
      ) : (
        <Button variant="default" loading={token.isPending} onClick={() => token.mutate()}>
          {t('token.show')}
        </Button>
      )}
      {!isFixed && (
        <Button variant="default" flex="none" loading={renew.isPending} onClick={confirmRenewal}>
          {t('token.renew')}
        </Button>
      )}
    </Group>
  );
}

export function Joining({
  status: { urls, address, tokenFromEnvironment },
}: {
  status: ColonyStatus;
}): ReactNode {
  const { t } = useTranslation('colony');
  const move = useMutation(trpc.colony.move.mutationOptions());
  const isExposed = address.host !== THIS_COMPUTER && address.host !== 'localhost';
  const port = portInUse(address.port, urls[0]);
  const savePort = (text: string): void => {
    if (text && Number(text) !== port) move.mutate({ ...address, port: Number(text) });
  };
  return (
    <Section title={t('joining')}>
      <SettingRows>
        {urls.length > 0 && (
          <SettingRow label={t('url')} description={t('urlHint')}>
            {() => (
              <Stack gap={2} align="flex-end">
                {urls.map((url) => (
                  <Copyable key={url} label={t('url')} value={url} />
                ))}
              </Stack>
            )}
          </SettingRow>
        )}
        <SettingRow
          label={t('token.label')}
          description={t(tokenFromEnvironment ? 'token.fixed' : 'token.hint')}
        >
          {() => <Token isFixed={tokenFromEnvironment} />}
        </SettingRow>
        <SettingRow label={t('expose')} description={t('exposeHint')}>
          {(names) => (
            <Switch
              {...names}
              checked={isExposed}
              disabled={move.isPending}
              onChange={() => move.mutate({ ...address, host: isExposed ? THIS_COMPUTER : EVERY_INTERFACE })}
            />
          )}
        </SettingRow>
        <SettingRow label={t('port')} description={t('portHint')}>
          {(names) => (
            <NumberInput
              {...names}
              key={port}
              w={100}
              hideControls
              allowDecimal={false}
              allowNegative={false}
              placeholder={t('agents:form.automatic')}
              defaultValue={port}
              onBlur={({ target }) => savePort(target.value)}
              onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
            />
          )}
        </SettingRow>
      </SettingRows>
    </Section>
  );
}
