import { List, Paper, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Copyable, Facts, Section } from '../../kit/index.ts';
import { RuntimeStatus, useRuntimeStatus } from './runtime-status.tsx';

const DIFFERENCES = ['protocol', 'serial', 'memory', 'text', 'local'];

export function PythonSettings(): ReactNode {
  const { t } = useTranslation('bindu');
  const { data: status } = useRuntimeStatus();
  const command = status?.state === 'ready' && [status.program.command, ...status.program.args].join(' ');
  return (
    <>
      <Section title={t('title')} description={t('about')}>
        <Paper withBorder p="md">
          <Stack gap="sm">
            <RuntimeStatus />
            {command && <Facts items={[[t('command'), <Copyable label={t('command')} value={command} />]]} />}
          </Stack>
        </Paper>
      </Section>
      <Section title={t('differences.title')}>
        <List spacing={4} size="sm">
          {DIFFERENCES.map((name) => (
            <List.Item key={name}>{t(`differences.${name}`)}</List.Item>
          ))}
        </List>
      </Section>
    </>
  );
}
