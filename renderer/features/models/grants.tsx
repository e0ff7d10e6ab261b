import { Switch, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useAgents } from '../../agents/use-agents.ts';
import { type Agent, trpc } from '../../api/client.ts';
import { Section, SettingRow, SettingRows, confirmDanger } from '../../kit/index.ts';

const NAMED_SCRIPTS = 6;

interface GrantProps {
  agent: Agent;
  onGrant: (entry: string, granted: boolean) => void;
}

export function ScriptsSection({ agent, onGrant }: GrantProps): ReactNode {
  const { t } = useTranslation('models');
  const allowed = agent.settings.model.scriptFolders;
  const skills = useQuery(trpc.models.scripts.queryOptions({ id: agent.id })).data ?? [];
  const shown = skills.filter(({ folder, scripts }) => scripts.length > 0 || allowed.includes(folder));
  if (shown.length === 0) return null;
  const confirm = (name: string, folder: string): void =>
    confirmDanger({
      title: t('scripts.allow', { name }),
      body: t('scripts.warning'),
      action: t('scripts.confirm'),
      onConfirm: () => onGrant(folder, true),
    });
  return (
    <Section title={t('scripts.title')} description={t('scripts.hint')}>
      <SettingRows>
        {shown.map(({ name, folder, scripts }) => (
          <SettingRow
            key={folder}
            label={t('scripts.allow', { name })}
            description={
              scripts.slice(0, NAMED_SCRIPTS).join(', ') +
              (scripts.length > NAMED_SCRIPTS
                ? t('scripts.more', { count: scripts.length - NAMED_SCRIPTS })
                : '')
            }
          >
            {(names) => (
              <Switch
                {...names}
                checked={allowed.includes(folder)}
                onChange={({ target }) => (target.checked ? confirm(name, folder) : onGrant(folder, false))}
              />
            )}
          </SettingRow>
        ))}
      </SettingRows>
    </Section>
  );
}

export function PeersSection({ agent, onGrant }: GrantProps): ReactNode {
  const { t } = useTranslation('models');
  const { peers } = agent.settings.model;
  const remotes = useQuery(trpc.remote.list.queryOptions()).data ?? [];
  const others = [...useAgents(), ...remotes].filter(({ id }) => id !== agent.id);
  return (
    <Section title={t('peers.title')} description={t(others.length > 0 ? 'peers.hint' : 'peers.none')}>
      {others.length > 0 && (
        <SettingRows>
          {others.map(({ id, name, description }) => (
            <SettingRow
              key={id}
              label={name}
              description={
                <Text inherit lineClamp={2}>
                  {description}
                </Text>
              }
            >
              {(names) => (
                <Switch
                  {...names}
                  checked={peers.includes(id)}
                  onChange={({ target }) => onGrant(id, target.checked)}
                />
              )}
            </SettingRow>
          ))}
        </SettingRows>
      )}
    </Section>
  );
}
