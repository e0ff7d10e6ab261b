import { Button, Menu } from '@mantine/core';
import {
  IconDots,
  IconPlayerPlay,
  IconPlayerStop,
  IconPlus,
  IconSearch,
  IconTrash,
} from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { navigate } from 'wouter/use-hash-location';
import { trpc } from '../api/client.ts';
import { openAddSkills } from '../features/skills/index.ts';
import { Empty, IconButton, Loading, Page, SearchInput } from '../kit/index.ts';
import { isOn, startAgents, stopAgents } from './actions.tsx';
import { AgentTable } from './agent-table.tsx';
import { FirstRun } from './first-run.tsx';

export function AgentsPage(): ReactNode {
  const { t } = useTranslation('agents');
  const { data: agents } = useQuery(trpc.agents.list.queryOptions());
  const [search, setSearch] = useState('');
  if (!agents) return <Loading />;
  if (agents.length === 0) return <FirstRun />;

  const sought = search.trim().toLowerCase();
  const shown = agents.filter(({ name, description, did, url }) =>
    [name, description, did, url].some((text) => text?.toLowerCase().includes(sought)),
  );
  const running = agents.filter(({ state }) => state === 'running').length;
  const actions = (
    <>
      <SearchInput label={t('searchAgents')} value={search} onChange={setSearch} />
      <Button flex="none" leftSection={<IconPlus size={16} />} onClick={() => openAddSkills()}>
        {t('addSkill')}
      </Button>
      <Menu width={200}>
        <Menu.Target>
          <IconButton icon={IconDots} label={t('all')} />
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            leftSection={<IconPlayerPlay size={15} />}
            disabled={agents.every(isOn)}
            onClick={() => startAgents(agents)}
          >
            {t('startAll')}
          </Menu.Item>
          <Menu.Item
            leftSection={<IconPlayerStop size={15} />}
            disabled={!agents.some(isOn)}
            onClick={() => stopAgents(agents)}
          >
            {t('stopAll')}
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item leftSection={<IconTrash size={15} />} onClick={() => navigate('/settings/data')}>
            {t('removed.title')}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </>
  );
  return (
    <Page
      title={t('title')}
      description={t('runningOf', { running, total: agents.length })}
      actions={actions}
    >
      {shown.length > 0 ? (
        <AgentTable agents={shown} />
      ) : (
        <Empty icon={IconSearch} title={t('noMatch', { search })} />
      )}
    </Page>
  );
}
