import { Group, Kbd, Text, UnstyledButton } from '@mantine/core';
import { useOs } from '@mantine/hooks';
import { spotlight } from '@mantine/spotlight';
import { IconSearch } from '@tabler/icons-react';
import { memo, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { AgentDot } from '../agents/agent-state.tsx';
import { Avatar } from '../agents/avatar.tsx';
import { type AgentBrief, useAgentBriefs } from '../agents/use-agents.ts';
import mark from '../theme/mark.svg';
import classes from './frame.module.css';
import { NavItem } from './nav-item.tsx';
import { pages, settingsPage } from './pages.ts';
import type { PageSlot } from './slots.ts';

const AgentItem = memo(function AgentItem({
  agent: { id, name, state },
  current,
}: {
  agent: AgentBrief;
  current: boolean;
}): ReactNode {
  return (
    <NavItem
      href={`/agents/${id}`}
      label={name}
      icon={<Avatar name={name} seed={id} size={18} />}
      current={current}
    >
      <AgentDot state={state} />
    </NavItem>
  );
});

export function Sidebar(): ReactNode {
  const { t } = useTranslation('app');
  const [location] = useLocation();
  const [, section, agentId] = location.split('/');
  const agents = useAgentBriefs();
  const modifier = useOs() === 'macos' ? '⌘' : 'Ctrl ';
  const onAgent = section === 'agents' && Boolean(agentId);

  const link = ({ id, label, icon: Icon }: PageSlot): ReactNode => (
    <NavItem
      key={id}
      href={`/${id}`}
      label={t(label)}
      icon={<Icon size={16} />}
      current={section === id && !onAgent}
    />
  );

  return (
    <nav className={classes.sidebar} aria-label={t('navigation')}>
      <UnstyledButton
        className={`${classes.item} ${classes.skip}`}
        onClick={() => document.querySelector('main')?.focus()}
      >
        {t('skip')}
      </UnstyledButton>
      <Group gap={8} h={52} px={6} flex="none">
        <img src={mark} alt="" width={24} height={24} />
        <Text size="lg" fw={680} lts="-0.02em">
          Skep
        </Text>
      </Group>
      <UnstyledButton className={classes.item} onClick={spotlight.open}>
        <IconSearch size={16} />
        <Text span inherit flex={1}>
          {t('commands')}
        </Text>
        <Kbd size="xs">{modifier}K</Kbd>
      </UnstyledButton>
      {pages.map(link)}
      <div className={classes.agents}>
        {agents.length > 0 && (
          <Text size="xs" c="dimmed" fw={500} px={8} mt="md" mb={4}>
            {t('yourAgents')}
          </Text>
        )}
        {agents.map((agent) => (
          <AgentItem key={agent.id} agent={agent} current={onAgent && agentId === agent.id} />
        ))}
      </div>
      {link(settingsPage)}
    </nav>
  );
}
