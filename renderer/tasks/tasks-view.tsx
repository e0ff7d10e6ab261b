import { Box, Button, Loader, Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconArrowBarToUp, IconDownload, IconListDetails, IconSearch } from '@tabler/icons-react';
import { keepPreviousData, useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { type ReactNode, useCallback, useMemo, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import type { TaskState } from '../../main/tasks/task.ts';
import { AgentSelect } from '../agents/agent-select.tsx';
import { api, queryClient, trpc } from '../api/client.ts';
import { download, Empty, FilterBar, IconButton, Loading, Page, SearchInput } from '../kit/index.ts';
import { TaskDetails } from './task-details.tsx';
import { TaskList } from './task-list.tsx';
import { TASK_TONES } from './task-state.tsx';
import classes from './tasks.module.css';

/** Each refresh fetches every page, so a list that was scrolled deeper than this stops following changes. */
const LIVE_PAGES = 3;
const EXPORTED_TASKS = 10_000;

export function TasksPage(): ReactNode {
  const { t } = useTranslation('tasks');
  return (
    <Page title={t('title')}>
      <TasksView />
    </Page>
  );
}

/** One agent's tasks, or everyone's. */
export function TasksView({ agentId }: { agentId?: string }): ReactNode {
  const { t } = useTranslation('tasks');
  const [location, navigate] = useLocation();
  const base = agentId ? `/agents/${agentId}/tasks` : '/tasks';
  const selected = Number(location.slice(base.length + 1)) || undefined;

  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed.trim(), 150);
  const [chosenAgent, setChosenAgent] = useState<string>();
  const [state, setState] = useState<TaskState>();
  const filter = { agentId: agentId ?? chosenAgent, states: state && [state], search };

  const options = trpc.tasks.list.infiniteQueryOptions(filter, {
    getNextPageParam: ({ nextCursor }) => nextCursor,
    placeholderData: keepPreviousData,
    gcTime: 0,
    staleTime: (query) => ((query.state.data?.pages.length ?? 0) > LIVE_PAGES ? 'static' : 0),
  });
  const { data, error, isPlaceholderData, hasNextPage, isFetchingNextPage, fetchNextPage } =
    useInfiniteQuery(options);
  const tasks = useMemo(() => data?.pages.flatMap((page) => page.tasks), [data]);
  const [visit, setVisit] = useState(0);
  const loadMore = useCallback(() => {
    if (hasNextPage && !isFetchingNextPage && !isPlaceholderData) void fetchNextPage();
  }, [hasNextPage, isFetchingNextPage, isPlaceholderData, fetchNextPage]);
  const backToNewest = (): void => {
    setVisit(visit + 1);
    void queryClient.resetQueries({ queryKey: options.queryKey });
  };
  const exportList = useMutation({
    mutationFn: () => api.tasks.list.query({ ...filter, limit: EXPORTED_TASKS }),
    onSuccess: (found) => download('tasks.json', JSON.stringify(found.tasks, null, 2), 'application/json'),
  });

  function list(): ReactNode {
    if (!tasks) return <Loading error={error} />;
    if (tasks.length === 0 && (search || state))
      return <Empty icon={IconSearch} title={t('noMatch')} description={t('noMatchHint')} />;
    if (tasks.length === 0)
      return <Empty icon={IconListDetails} title={t('empty')} description={t('emptyHint')} />;
    return (
      <TaskList
        key={JSON.stringify([filter, visit])}
        tasks={tasks}
        withAgent={!agentId}
        selected={selected}
        onSelect={(key) => navigate(`${base}/${key}`, { replace: true })}
        onNearEnd={loadMore}
      />
    );
  }

  return (
    <>
      <FilterBar>
        <SearchInput label={t('searchTasks')} value={typed} onChange={setTyped} />
        {!agentId && <AgentSelect value={chosenAgent} onChange={setChosenAgent} />}
        <Select
          flex="0 1 150px"
          aria-label={t('column.state')}
          data={['any', ...Object.keys(TASK_TONES)].map((value) => ({ value, label: t(`state.${value}`) }))}
          value={state ?? 'any'}
          onChange={(value) => setState(value === 'any' ? undefined : (value as TaskState))}
        />
        <Box flex={1}>
          {(isPlaceholderData || isFetchingNextPage) && <Loader size={14} display="block" />}
        </Box>
        {(data?.pages.length ?? 0) > LIVE_PAGES && (
          <Button
            variant="default"
            flex="none"
            leftSection={<IconArrowBarToUp size={14} />}
            onClick={backToNewest}
          >
            {t('backToNewest')}
          </Button>
        )}
        <IconButton
          icon={IconDownload}
          label={t('exportList', { limit: EXPORTED_TASKS })}
          loading={exportList.isPending}
          onClick={() => exportList.mutate()}
        />
      </FilterBar>
      <div
        className={classes.split}
        onKeyDown={({ key }) => key === 'Escape' && navigate(base, { replace: true })}
      >
        <div className={classes.list}>{list()}</div>
        {selected && (
          <TaskDetails key={selected} taskKey={selected} onClose={() => navigate(base, { replace: true })} />
        )}
      </div>
    </>
  );
}
