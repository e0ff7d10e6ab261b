import { Text } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, memo, type ReactNode, useEffect, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outputs } from '../api/client.ts';
import { formatDuration, RelativeTime } from '../kit/index.ts';
import { isActive, isPaused, TaskStateBadge } from './task-state.tsx';
import classes from './tasks.module.css';
import { useCallerName } from './use-caller-name.ts';

type Task = Outputs['tasks']['list']['tasks'][number];

const ROW_HEIGHT = 38;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  Home: -Infinity,
  End: Infinity,
};

const Cells = memo(function Cells({
  task,
  caller,
  withAgent,
}: {
  task: Task;
  caller: string;
  withAgent: boolean;
}): ReactNode {
  const { t } = useTranslation('tasks');
  const over = !isActive(task.state) && !isPaused(task.state);
  return (
    <>
      <span className={classes.state}>
        <TaskStateBadge state={task.state} />
      </span>
      <span className={classes.request}>
        {task.preview || (
          <Text span inherit c="dimmed">
            {t('noText')}
          </Text>
        )}
      </span>
      {withAgent && <span className={classes.agent}>{task.agent}</span>}
      <span className={classes.caller}>{caller}</span>
      <span className={classes.took}>{over && formatDuration(task.updatedAt - task.createdAt)}</span>
      <span className={classes.when}>
        <RelativeTime at={task.createdAt} />
      </span>
    </>
  );
});

interface TaskListProps {
  tasks: Task[];
  withAgent: boolean;
  selected?: number;
  onSelect: (key: number) => void;
  onNearEnd: () => void;
}

export function TaskList({ tasks, withAgent, selected, onSelect, onNearEnd }: TaskListProps): ReactNode {
  const { t } = useTranslation('tasks');
  const callerName = useCallerName();
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: tasks.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const rows = virtualizer.getVirtualItems();
  const nearEnd = (rows.at(-1)?.index ?? 0) > tasks.length - 30;
  useEffect(() => {
    if (nearEnd) onNearEnd();
  }, [nearEnd, onNearEnd]);

  function move(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const index = Math.max(
      0,
      Math.min(tasks.length - 1, tasks.findIndex(({ key }) => key === selected) + step),
    );
    virtualizer.scrollToIndex(index);
    if (tasks[index]) onSelect(tasks[index].key);
  }

  const columns = ['state', 'request', ...(withAgent ? ['agent'] : []), 'caller', 'took', 'when'];
  return (
    <>
      <div className={classes.heading} aria-hidden>
        {columns.map((column) => (
          <span key={column} className={classes[column]}>
            {t(`column.${column}`)}
          </span>
        ))}
      </div>
      <div
        ref={scroller}
        className={classes.rows}
        role="listbox"
        aria-label={t('title')}
        aria-activedescendant={
          rows.some(({ index }) => tasks[index]?.key === selected) ? `task-${selected}` : undefined
        }
        tabIndex={0}
        onKeyDown={move}
      >
        <div style={{ position: 'relative', height: virtualizer.getTotalSize() }}>
          {rows.map(({ index, start }) => {
            const task = tasks[index] as Task;
            return (
              <div
                key={task.key}
                id={`task-${task.key}`}
                role="option"
                aria-selected={task.key === selected}
                className={classes.row}
                style={{ top: start }}
                onClick={() => onSelect(task.key)}
              >
                <Cells task={task} caller={callerName(task.callerId)} withAgent={withAgent} />
              </div>
            );
          })}
        </div>
      </div>
    </>
  );
}
