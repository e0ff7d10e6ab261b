import { Button, Paper, SegmentedControl, Select, Switch, useMantineColorScheme } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { DesktopBridge } from '../../preload/bridge.ts';
import { trpc } from '../api/client.ts';
import { showShortcuts } from '../app/shortcuts.tsx';
import { chooseLanguage, LANGUAGES } from '../i18n.ts';
import { Copyable, Facts, Section, SettingRow, SettingRows } from '../kit/index.ts';

function LaunchAtLogin({ desktop }: { desktop: DesktopBridge<File> }): ReactNode {
  const { t } = useTranslation('settings');
  const enabled = useQuery({ queryKey: ['launchAtLogin'], queryFn: () => desktop.launchesAtLogin() });
  const set = useMutation({
    mutationFn: (wanted: boolean) => desktop.setLaunchAtLogin(wanted),
    onSettled: () => enabled.refetch(),
  });
  return (
    <SettingRow label={t('launchAtLogin')} description={t('launchAtLoginHint')}>
      {(names) => (
        <Switch
          {...names}
          checked={enabled.data ?? false}
          onChange={({ target }) => set.mutate(target.checked)}
        />
      )}
    </SettingRow>
  );
}

export function GeneralSettings(): ReactNode {
  const { t, i18n } = useTranslation('settings');
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const { data: info } = useQuery(trpc.host.info.queryOptions());
  return (
    <>
      <Section title={t('preferences')}>
        <SettingRows>
          <SettingRow label={t('theme')}>
            {(names) => (
              <SegmentedControl
                {...names}
                size="xs"
                w={220}
                data={(['auto', 'light', 'dark'] as const).map((value) => ({ value, label: t(value) }))}
                value={colorScheme}
                onChange={setColorScheme}
              />
            )}
          </SettingRow>
          <SettingRow label={t('language')}>
            {(names) => (
              <Select
                {...names}
                w={220}
                data={Object.entries(LANGUAGES).map(([value, label]) => ({ value, label }))}
                value={i18n.language}
                onChange={(language) => language && chooseLanguage(language)}
              />
            )}
          </SettingRow>
          {window.skep && <LaunchAtLogin desktop={window.skep} />}
          <SettingRow label={t('app:shortcuts.title')}>
            {() => (
              <Button variant="default" onClick={showShortcuts}>
                {t('show')}
              </Button>
            )}
          </SettingRow>
        </SettingRows>
      </Section>
      {info && (
        <Section title={t('about')}>
          <Paper withBorder p="md">
            <Facts
              items={[
                [t('version'), info.version],
                ['Node', `${info.node} (${info.platform})`],
                [t('folder'), <Copyable label={t('folder')} value={info.home} />],
              ]}
            />
          </Paper>
        </Section>
      )}
    </>
  );
}
