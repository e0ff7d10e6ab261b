import { Alert } from '@mantine/core';
import { IconInfoCircle } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, type Inputs, trpc } from '../../api/client.ts';
import { Section, SettingRow, SettingRows } from '../../kit/index.ts';
import { type ModelSettings, modelOf, useOverview } from './data.ts';
import { PeersSection, ScriptsSection } from './grants.tsx';
import { McpSection } from './mcp-servers.tsx';
import { ModelPicker } from './model-picker.tsx';
import { ModelSetup } from './model-settings.tsx';
import { OptionalNumber } from './optional-number.tsx';

/** Says what the agent's skills promise that takes more than a model. */
function BeyondModelNote({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('models');
  const abilities = [...new Set(agent.skills.flatMap(({ beyondModel }) => beyondModel))];
  if (abilities.length === 0) return null;
  return (
    <Alert color="honey" p="sm" icon={<IconInfoCircle size={18} />} title={t('beyond.title')}>
      {t('beyond.body', { abilities: abilities.map((ability) => t(`beyond.${ability}`, ability)) })}
    </Alert>
  );
}

export function AgentModel({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('models');
  const overview = useOverview();
  const configure = useMutation(trpc.models.configure.mutationOptions());
  const grant = useMutation(trpc.models.grant.mutationOptions());
  if (!overview) return null;

  const { id } = agent;
  const { choice, temperature, maxToolRounds, mcpServers } = agent.settings.model;
  const change = (changes: Partial<ModelSettings>): void => configure.mutate({ id, changes });
  const granting = (list: Inputs['models']['grant']['list']) => (entry: string, granted: boolean) =>
    grant.mutate({ id, list, entry, granted });
  const hostDefault = overview.defaults.chat;
  const usesTools = agent.runner === 'prompt' || agent.skills.length > 1;

  return (
    <>
      {usesTools && <BeyondModelNote agent={agent} />}
      {overview.providers.length === 0 && <ModelSetup />}
      <Section title={t('model')} description={t(overview.off ? 'off.body' : 'agent.hint')}>
        <ModelPicker
          role="chat"
          label={t('model')}
          value={choice}
          others={{
            default: t('picker.default', { model: hostDefault?.model ?? t('picker.none') }),
            none: t('picker.none'),
          }}
          effective={modelOf(agent, overview)}
          disabled={overview.off}
          onChange={(picked) => change({ choice: picked })}
        />
        <SettingRows>
          <SettingRow label={t('agent.temperature')} description={t('agent.temperatureHint')}>
            {(names) => (
              <OptionalNumber
                {...names}
                placeholder={t('agent.automatic')}
                value={temperature}
                onSave={(value) => change({ temperature: value })}
              />
            )}
          </SettingRow>
          {usesTools && (
            <SettingRow label={t('agent.rounds')} description={t('agent.roundsHint')}>
              {(names) => (
                <OptionalNumber
                  {...names}
                  allowDecimal={false}
                  value={maxToolRounds}
                  onSave={(value) => value !== null && change({ maxToolRounds: value })}
                />
              )}
            </SettingRow>
          )}
        </SettingRows>
      </Section>
      {usesTools && (
        <>
          <ScriptsSection agent={agent} onGrant={granting('scriptFolders')} />
          <McpSection attached={mcpServers} onAttach={granting('mcpServers')} />
          <PeersSection agent={agent} onGrant={granting('peers')} />
        </>
      )}
    </>
  );
}
