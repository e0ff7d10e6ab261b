import { IconCpuOff } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { Empty, ErrorNote, Section } from '../../kit/index.ts';
import { type ModelRole, type Overview, useOverview } from './data.ts';
import { ModelPicker } from './model-picker.tsx';
import { AddProviderButton, ProviderList } from './providers.tsx';
import { SpendingSection } from './spending.tsx';

function DefaultModel({ role, overview }: { role: ModelRole; overview: Overview }): ReactNode {
  const { t } = useTranslation('models');
  const setDefault = useMutation(trpc.models.setDefault.mutationOptions());
  if (overview.providers.length === 0) return null;
  const ref = overview.defaults[role];
  const pinned = role === 'chat' && overview.pinned;
  return (
    <Section title={t(`${role}.title`)} description={t(pinned ? 'chat.pinned' : `${role}.hint`)}>
      <ModelPicker
        role={role}
        label={t(`${role}.title`)}
        value={ref ?? 'none'}
        others={{ none: t('picker.none') }}
        effective={ref}
        disabled={pinned}
        onChange={(picked) => setDefault.mutate({ role, ref: picked === 'none' ? null : picked })}
      />
      {role === 'chat' && <ErrorNote error={overview.problem} />}
    </Section>
  );
}

/** All that it takes to get a working model. The first run shows it too. */
export function ModelSetup(): ReactNode {
  const { t } = useTranslation('models');
  const overview = useOverview();
  if (!overview || overview.off) return null;
  return (
    <>
      <Section
        title={t('providers.title')}
        description={t('providers.hint')}
        actions={<AddProviderButton presets={overview.presets} />}
      >
        <ProviderList providers={overview.providers} />
      </Section>
      <DefaultModel role="chat" overview={overview} />
    </>
  );
}

export function ModelSettings(): ReactNode {
  const { t } = useTranslation('models');
  const overview = useOverview();
  if (!overview) return null;
  if (overview.off) return <Empty icon={IconCpuOff} title={t('off.title')} description={t('off.body')} />;
  return (
    <>
      <ModelSetup />
      <DefaultModel role="embedding" overview={overview} />
      <SpendingSection />
    </>
  );
}
