import { Button, Select } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { api, trpc } from '../api/client.ts';
import { confirmDanger, download, notify, Section, SettingRow, SettingRows } from '../kit/index.ts';
import { Backups } from './backups.tsx';
import { RemovedAgents } from './removed-agents.tsx';

const DAYS = [365, 90, 30, 7, 1];

function Retention(): ReactNode {
  const { t } = useTranslation('settings');
  const { data: days } = useQuery(trpc.data.retention.queryOptions());
  const save = useMutation(
    trpc.data.setRetention.mutationOptions({
      onSuccess: ({ deleted }) =>
        notify(deleted > 0 ? t('retention.deleted', { count: deleted }) : t('saved')),
    }),
  );
  function choose(count: number): void {
    if (!count) return save.mutate({ days: null });
    confirmDanger({
      title: t('retention.confirmTitle'),
      body: t('retention.confirmBody', { period: t('retention.days', { count }) }),
      action: t('retention.confirm'),
      onConfirm: () => save.mutate({ days: count }),
    });
  }
  const choices = [...new Set([0, ...DAYS, days ?? 0])].map((count) => ({
    value: String(count),
    label: count ? t('retention.days', { count }) : t('retention.forever'),
  }));
  return (
    <SettingRow label={t('retention.label')} description={t('retention.hint')}>
      {(names) => (
        <Select
          {...names}
          w={220}
          loading={save.isPending}
          data={choices}
          value={days === undefined ? null : String(days ?? 0)}
          onChange={(value) => choose(Number(value))}
        />
      )}
    </SettingRow>
  );
}

export function DataSettings(): ReactNode {
  const { t } = useTranslation('settings');
  const diagnose = useMutation({
    mutationFn: () => api.data.diagnostics.query(),
    onSuccess: (report) => download('skep-diagnostics.json', report, 'application/json'),
  });
  return (
    <>
      <Backups />
      <Section title={t('housekeeping')}>
        <SettingRows>
          <Retention />
          <SettingRow label={t('diagnostics')} description={t('diagnosticsHint')}>
            {() => (
              <Button
                variant="default"
                flex="none"
                loading={diagnose.isPending}
                onClick={() => diagnose.mutate()}
              >
                {t('saveDiagnostics')}
              </Button>
            )}
          </SettingRow>
        </SettingRows>
      </Section>
      <RemovedAgents />
    </>
  );
}
