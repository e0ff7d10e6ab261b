import { Group, Table, Text } from '@mantine/core';
import { memo, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Agent } from '../api/client.ts';
import { Copyable, RelativeTime } from '../kit/index.ts';
import { AgentMenu, PowerButton } from './agent-controls.tsx';
import { AgentName } from './agent-name.tsx';
import { AgentStateBadge } from './agent-state.tsx';
import classes from './agents.module.css';
import { Failure } from './failure.tsx';
import { HeldBack, isHeldBack } from './held-back.tsx';

function Minor({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text size="xs" c="dimmed" truncate>
      {children}
    </Text>
  );
}

export const AgentRow = memo(function AgentRow({
  agent,
  model,
}: {
  agent: Agent;
  model?: string;
}): ReactNode {
  const { t } = useTranslation('agents');
  const { id, state, heartbeat, load, url, did, runner, settings } = agent;
  return (
    <>
      <Table.Tr>
        <Table.Td>
          <AgentName agent={agent} href={`/agents/${id}`} />
        </Table.Td>
        <Table.Td>
          <AgentStateBadge state={state} />
          {heartbeat && (
            <Minor>
              {t(heartbeat.miss ? 'missedBeat' : 'beat')} <RelativeTime at={heartbeat.at} />
            </Minor>
          )}
        </Table.Td>
        <Table.Td>
          {load.working > 0 ? (
            t('working', { count: load.working })
          ) : (
            <Text c="dimmed">{url ? t('idle') : '–'}</Text>
          )}
          {load.queued > 0 && <Minor>{t('queued', { count: load.queued })}</Minor>}
        </Table.Td>
        <Table.Td>
          <Text truncate>
            {agent.code ? t('code:tab') : (model ?? (runner ? t(`withoutModel.${runner}`) : '–'))}
          </Text>
          <Minor>
            {t(`core.${settings.core}`)} ·{' '}
            {settings.prices.map(({ amount, token }) => `${amount} ${token}`).join(' / ') || t('free')}
          </Minor>
        </Table.Td>
        <Table.Td className={classes.roomy}>
          {url ? <Copyable label={t('url')} value={url} /> : <Text c="dimmed">–</Text>}
          <Minor>{t(`auth.${settings.auth}`)}</Minor>
        </Table.Td>
        <Table.Td className={classes.roomier}>
          <Copyable label="DID" value={did} />
        </Table.Td>
        <Table.Td>
          <Group gap={4} justify="flex-end" wrap="nowrap">
            <PowerButton agent={agent} />
            <AgentMenu agent={agent} />
          </Group>
        </Table.Td>
      </Table.Tr>
      {(agent.failure || agent.skills.some(isHeldBack)) && (
        <Table.Tr>
          <Table.Td colSpan={7} pt={0} pl={68}>
            {agent.failure ? <Failure agent={agent} /> : <HeldBack agent={agent} />}
          </Table.Td>
        </Table.Tr>
      )}
    </>
  );
});
