import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Page, PageBody } from '../../kit/index.ts';
import { CallersSection } from './callers-section.tsx';
import { HydraSection } from './hydra-section.tsx';
import { IdentitySection } from './identity-section.tsx';
import { VaultSection } from './vault-section.tsx';

export function IdentityPage(): ReactNode {
  const { t } = useTranslation('identity');
  return (
    <Page title={t('title')}>
      <PageBody>
        <IdentitySection />
        <CallersSection />
        <VaultSection />
        <HydraSection />
      </PageBody>
    </Page>
  );
}
