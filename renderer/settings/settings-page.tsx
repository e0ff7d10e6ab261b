import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { featureSettings, type Slot } from '../app/slots.ts';
import { Tabbed } from '../app/tabbed.tsx';
import { Page, PageBody } from '../kit/index.ts';
import { DataSettings } from './data.tsx';
import { GeneralSettings } from './general.tsx';

const GENERAL: Slot = { id: 'general', label: 'settings:general', component: GeneralSettings };
const TABS: Slot[] = [
  GENERAL,
  ...featureSettings,
  { id: 'data', label: 'settings:data', component: DataSettings },
];

export function SettingsPage(): ReactNode {
  const { t } = useTranslation('settings');
  const [location] = useLocation();
  const { id, component: Tab } = TABS.find((tab) => tab.id === location.split('/')[2]) ?? GENERAL;
  return (
    <Page title={t('title')}>
      <Tabbed base="/settings" tabs={TABS} current={id}>
        <PageBody>
          <Tab />
        </PageBody>
      </Tabbed>
    </Page>
  );
}
