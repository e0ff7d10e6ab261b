import { Group, Table, Text, VisuallyHidden } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import { memo, type ReactNode, useDeferredValue, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import type { Agent } from '../api/client.ts';
import { BeesBesideAgents } from '../features/colony/bee-table.tsx';
import { modelOf, useOverview } from '../features/models/data.ts';
import { Copyable, RelativeTime } from '../kit/index.ts';
import { AgentMenu, PowerButton } from './agent-controls.tsx';
import { AgentName } from './agent-name.tsx';
import { AgentStateBadge } from './agent-state.tsx';
import classes from './agents.module.css';
import { Failure } from './failure.tsx';
import { HeldBack, isHeldBack } from './held-back.tsx';

const ROW_HEIGHT = 59;

function Minor({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text size="xs" c="dimmed" truncate>
      {children}
    </Text>
  );
}

const AgentRow = memo(function AgentRow({ agent, model }: { agent: Agent; model?: string }): ReactNode {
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

export function AgentTable({ agents }: { agents: Agent[] }): ReactNode {
  const { t } = useTranslation('agents');
  const overview = useOverview();
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: agents.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 2,
    useFlushSync: false,
  });
  // A screenful of rows is too much for one frame, so they are drawn in the background.
  const rows = useDeferredValue(virtualizer.getVirtualItems());
  return (
    <div ref={scroller} className={classes.list}>
      <Table className={classes.table} stickyHeader withRowBorders={false} verticalSpacing={10}>
        <Table.Thead className={classes.agent}>
          <Table.Tr>
            <Table.Th>{t('column.agent')}</Table.Th>
            <Table.Th w={136}>{t('column.state')}</Table.Th>
            <Table.Th w={100}>{t('column.queue')}</Table.Th>
            <Table.Th w={160}>{t('column.model')}</Table.Th>
            <Table.Th className={classes.roomy}>{t('url')}</Table.Th>
            <Table.Th className={classes.roomier}>DID</Table.Th>
            <Table.Th w={132}>
              <VisuallyHidden>{t('app:actions')}</VisuallyHidden>
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <tbody aria-hidden>
          <tr style={{ height: rows[0]?.start ?? 0 }} />
        </tbody>
        {rows.map(({ index }) => {
          const agent = agents[index];
          if (!agent) return null;
          return (
            <tbody
              key={agent.id}
              ref={virtualizer.measureElement}
              data-index={index}
              className={classes.agent}
            >
              <AgentRow
                agent={agent}
                model={agent.runner === 'echo' ? undefined : modelOf(agent, overview)?.model}
              />
            </tbody>
          );
        })}
        <tbody aria-hidden>
          <tr style={{ height: Math.max(0, virtualizer.getTotalSize() - (rows.at(-1)?.end ?? 0)) }} />
        </tbody>
      </Table>
      <BeesBesideAgents />
    </div>
  );
}
