import { Paper } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Agent } from '../api/client.ts';
import { featureAgentSettings } from '../app/slots.ts';
import { Copyable, Facts, Section } from '../kit/index.ts';
import { SettingsForm } from './settings-form.tsx';

function About({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  const cardName = agent.settings.core === 'bindu' ? 'agent.json' : 'agent-card.json';
  const card = agent.url && new URL(`/.well-known/${cardName}`, agent.url).href;
  const folders = agent.skills
    .filter(({ folder }) => folder)
    .map(({ folder, linked }) => (
      <Copyable key={folder} label={t('form.folder')} value={folder}>
        {folder} ({t(linked ? 'form.linked' : 'form.copied')})
      </Copyable>
    ));
  return (
    <Section title={t('form.about')} description={agent.description}>
      <Paper withBorder p="md">
        <Facts
          items={[
            ['DID', <Copyable label="DID" value={agent.did} />],
            [t('form.card'), card && <Copyable label={t('form.card')} value={card} />],
            [t('form.folder'), folders.length > 0 && folders],
          ]}
        />
      </Paper>
    </Section>
  );
}

export function AgentSettings({ agent }: { agent: Agent }): ReactNode {
  return (
    <>
      <About agent={agent} />
      <SettingsForm agent={agent}>
        {featureAgentSettings.map((Feature, index) => (
          <Feature key={index} agent={agent} />
        ))}
      </SettingsForm>
    </>
  );
}
