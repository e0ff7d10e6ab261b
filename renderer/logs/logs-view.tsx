import { Button, Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import {
  IconDownload,
  IconPlayerPause,
  IconPlayerPlay,
  IconSearch,
  IconTerminal2,
} from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { LogLevel } from '../../main/base/log.ts';
import type { LogLine } from '../../main/storage/log-store.ts';
import { AgentSelect } from '../agents/agent-select.tsx';
import { useAgentNames } from '../agents/use-agents.ts';
import { api, type Inputs, trpc } from '../api/client.ts';
import { download, Empty, FilterBar, IconButton, Loading, Page, SearchInput } from '../kit/index.ts';
import { LogLines } from './log-lines.tsx';

const LEVELS: LogLevel[] = ['debug', 'info', 'warn', 'error'];
const KEPT_LINES = 5000;
const EXPORTED_LINES = 50_000;

/** Fetches only what is new. A view that has fallen too far behind starts again from the end. */
async function extend(lines: LogLine[], filter: Inputs['logs']['list']): Promise<LogLine[]> {
  const after = lines.at(-1)?.id;
  const more = await api.logs.list.query({ ...filter, after, limit: KEPT_LINES });
  if (after !== undefined && more.length === KEPT_LINES) return extend([], filter);
  return more.length > 0 ? [...lines, ...more].slice(-KEPT_LINES) : lines;
}

export function LogsPage(): ReactNode {
  const { t } = useTranslation('logs');
  return (
    <Page title={t('title')}>
      <LogsView />
    </Page>
  );
}

/** One source's log, or everyone's. */
export function LogsView({ source }: { source?: string }): ReactNode {
  const { t } = useTranslation('logs');
  const names = useAgentNames();
  const nameOf = (id: string): string => (id === 'host' ? t('host') : (names[id] ?? id));
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed.trim(), 150);
  const [chosenSource, setChosenSource] = useState<string>();
  const [level, setLevel] = useState<LogLevel>('info');
  const [paused, setPaused] = useState(false);
  const filter = { source: source ?? chosenSource, level, search };

  const queryKey = trpc.logs.list.queryKey(filter);
  const { data: lines, error } = useQuery({
    queryKey,
    queryFn: ({ client }) => extend(client.getQueryData(queryKey) ?? [], filter),
    // A paused view still loads once when its filter changes.
    enabled: ({ state }) => !paused || !state.data,
    structuralSharing: false,
    gcTime: 0,
  });
  const save = useMutation({
    mutationFn: () => api.logs.list.query({ ...filter, limit: EXPORTED_LINES }),
    onSuccess(all) {
      const rows = all.map(
        (line) => `${new Date(line.at).toISOString()} ${line.level} ${nameOf(line.source)} ${line.text}\n`,
      );
      download('skep.log', rows.join(''), 'text/plain');
    },
  });

  function body(): ReactNode {
    if (!lines) return <Loading error={error} />;
    if (lines.length > 0)
      return <LogLines key={JSON.stringify(filter)} lines={lines} nameOf={source ? undefined : nameOf} />;
    if (search || LEVELS.indexOf(level) > 1) return <Empty icon={IconSearch} title={t('noMatch')} />;
    return <Empty icon={IconTerminal2} title={t('empty')} description={t('emptyHint')} />;
  }

  return (
    <>
      <FilterBar>
        <SearchInput label={t('searchLogs')} value={typed} onChange={setTyped} />
        {!source && (
          <AgentSelect value={chosenSource} onChange={setChosenSource} others={{ host: t('host') }} />
        )}
        <Select
          flex="0 1 180px"
          aria-label={t('level')}
          data={LEVELS.map((value) => ({ value, label: t(`levels.${value}`) }))}
          value={level}
          onChange={(value) => value && setLevel(value)}
        />
        <Button
          variant={paused ? 'light' : 'default'}
          ml="auto"
          flex="none"
          leftSection={paused ? <IconPlayerPlay size={14} /> : <IconPlayerPause size={14} />}
          onClick={() => setPaused(!paused)}
        >
          {t(paused ? 'resume' : 'pause')}
        </Button>
        <IconButton
          icon={IconDownload}
          label={t('exportLog', { limit: EXPORTED_LINES })}
          loading={save.isPending}
          onClick={() => save.mutate()}
        />
      </FilterBar>
      {body()}
    </>
  );
}
