import { Table, VisuallyHidden } from '@mantine/core';
import { useVirtualizer, type Virtualizer } from '@tanstack/react-virtual';
import { type ReactNode, startTransition, useDeferredValue, useEffect, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Agent } from '../api/client.ts';
import { BeesBesideAgents } from '../features/colony/bee-table.tsx';
import { modelOf, type Overview, useOverview } from '../features/models/data.ts';
import { AgentRow } from './agent-row.tsx';
import classes from './agents.module.css';

const ROW_HEIGHT = 59;
const ROWS_AT_ONCE = 6;

interface RowsProps {
  agents: Agent[];
  overview: Overview | undefined;
  virtualizer: Virtualizer<HTMLDivElement, Element>;
}

/**
 * A screenful of rows is too much for one frame, so they are drawn in the background, a few at a time.
 * Queries stay outside: when one changes during a background render, React redoes it in a single block.
 */
function Rows({ agents: latest, overview, virtualizer }: RowsProps): ReactNode {
  const agents = useDeferredValue(latest);
  const inView = useDeferredValue(virtualizer.getVirtualItems());
  const [allowed, setAllowed] = useState(ROWS_AT_ONCE);
  useEffect(() => {
    if (allowed < inView.length) startTransition(() => setAllowed(allowed + ROWS_AT_ONCE));
  }, [allowed, inView.length]);
  const rows = inView.slice(0, allowed);
  return (
    <>
      <tbody aria-hidden>
        <tr style={{ height: rows[0]?.start ?? 0 }} />
      </tbody>
      {rows.map(({ index }) => {
        const agent = agents[index];
        if (!agent) return null;
        return (
          <tbody key={agent.id} ref={virtualizer.measureElement} data-index={index} className={classes.agent}>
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
    </>
  );
}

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
        <Rows agents={agents} overview={overview} virtualizer={virtualizer} />
      </Table>
      <BeesBesideAgents />
    </div>
  );
}
