import { Box, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Redirect } from 'wouter';
import { trpc } from '../api/client.ts';
import { type AgentTab, featureAgentTabs } from '../app/slots.ts';
import { Tabbed } from '../app/tabbed.tsx';
import { AgentChat } from '../chat/agent-chat.tsx';
import { Copyable, Loading, Page, PageBody } from '../kit/index.ts';
import { LogsView } from '../logs/logs-view.tsx';
import { TasksView } from '../tasks/tasks-view.tsx';
import { AgentMenu, PowerButton } from './agent-controls.tsx';
import { AgentSettings } from './agent-settings.tsx';
import { AgentStateBadge } from './agent-state.tsx';
import { Avatar } from './avatar.tsx';
import { Failure } from './failure.tsx';
import { HeldBack, isHeldBack } from './held-back.tsx';
import { useAgents } from './use-agents.ts';

const TRY: AgentTab = { id: 'try', label: 'chat:title', fill: true, component: AgentChat };
const TABS: AgentTab[] = [
  TRY,
  {
    id: 'tasks',
    label: 'tasks:title',
    fill: true,
    component: ({ agent }) => <TasksView agentId={agent.id} />,
  },
  { id: 'logs', label: 'logs:title', fill: true, component: ({ agent }) => <LogsView source={agent.id} /> },
  { id: 'health', label: 'health:title', fill: true, component: lazy(() => import('../health/health.tsx')) },
  ...featureAgentTabs,
  { id: 'settings', label: 'settings:title', component: AgentSettings },
];

/** An agent that was added a moment ago is not in the list yet. Only the host knows whether it is gone. */
function Unlisted({ id }: { id: string }): ReactNode {
  const { data, error } = useQuery(trpc.agents.get.queryOptions({ id }, { gcTime: 0 }));
  return data?.removedAt || error?.data ? <Redirect to="/agents" replace /> : <Loading />;
}

export function AgentPage({ id, tab }: { id: string; tab?: string }): ReactNode {
  const { t } = useTranslation('agents');
  const agent = useAgents().find((each) => each.id === id);
  if (!agent) return <Unlisted id={id} />;

  const tabs = TABS.filter(({ when }) => when?.(agent) ?? true);
  const { id: current, component: Tab, fill } = tabs.find((each) => each.id === tab) ?? TRY;
  return (
    <Page
      title={agent.name}
      icon={<Avatar name={agent.name} seed={id} />}
      description={
        <Group gap="md" wrap="nowrap">
          <Box c="var(--mantine-color-text)" role="status">
            <AgentStateBadge state={agent.state} />
          </Box>
          {agent.url && <Copyable label={t('url')} value={agent.url} />}
        </Group>
      }
      actions={
        <>
          <PowerButton agent={agent} prominent />
          <AgentMenu agent={agent} />
        </>
      }
    >
      {(agent.failure || (current !== 'skill' && agent.skills.some(isHeldBack))) && (
        <Box px={24} pt="sm" pb={4}>
          {agent.failure ? <Failure agent={agent} /> : <HeldBack agent={agent} />}
        </Box>
      )}
      <Tabbed base={`/agents/${id}`} tabs={tabs} current={current}>
        {fill ? (
          <Tab agent={agent} />
        ) : (
          <PageBody>
            <Tab agent={agent} />
          </PageBody>
        )}
      </Tabbed>
    </Page>
  );
}
