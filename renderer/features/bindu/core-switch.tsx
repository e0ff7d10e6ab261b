import { Anchor, Box, Switch } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { type Agent, trpc } from '../../api/client.ts';
import { Section, SettingRow, SettingRows } from '../../kit/index.ts';
import { RuntimeStatus, useRuntimeStatus } from './runtime-status.tsx';

export function CoreSwitch({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('bindu');
  const ready = useRuntimeStatus().data?.state === 'ready';
  const update = useMutation(trpc.agents.update.mutationOptions());
  const onPython = agent.settings.core === 'bindu';
  const hint = (
    <>
      {t('switchHint')}{' '}
      <Anchor component={Link} href="/settings/python" inherit underline="always">
        {t('differences.title')}
      </Anchor>
    </>
  );
  return (
    <Section title={t('core')}>
      <SettingRows>
        <SettingRow label={t('switch')} description={hint}>
          {(names) => (
            <Switch
              {...names}
              checked={onPython}
              disabled={update.isPending || !(ready || onPython)}
              onChange={() =>
                update.mutate({ id: agent.id, settings: { core: onPython ? 'builtin' : 'bindu' } })
              }
            />
          )}
        </SettingRow>
        {!ready && (
          <Box px="md" pb="sm">
            <RuntimeStatus />
          </Box>
        )}
      </SettingRows>
    </Section>
  );
}
