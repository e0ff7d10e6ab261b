import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useCallback, useLayoutEffect, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import type { LogLine } from '../../main/storage/log-store.ts';
import { formatDateTime } from '../kit/index.ts';
import classes from './logs.module.css';

// Swedish writes local time in ISO order, which reads the same everywhere.
const day = new Intl.DateTimeFormat('sv', { dateStyle: 'short' });
const clock = new Intl.DateTimeFormat('sv', { timeStyle: 'medium' });

interface LogLinesProps {
  lines: LogLine[];
  /** Without it, the column of sources is left out. */
  nameOf?: (source: string) => string;
}

/** Follows the end, until the reader scrolls away from it. */
export function LogLines({ lines, nameOf }: LogLinesProps): ReactNode {
  const { t } = useTranslation('logs');
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => lines[index]?.id ?? index, [lines]),
    estimateSize: () => 22,
    paddingStart: 8,
    paddingEnd: 8,
    anchorTo: 'end',
    followOnAppend: true,
    scrollEndThreshold: 40,
  });
  useLayoutEffect(() => virtualizer.scrollToEnd(), [virtualizer]);
  return (
    <div
      ref={scroller}
      className={classes.lines}
      role="log"
      aria-live="off"
      aria-label={t('title')}
      tabIndex={0}
    >
      <div style={{ position: 'relative', height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const { id, at, level, source, text } = lines[index] as LogLine;
          return (
            <div
              key={id}
              ref={virtualizer.measureElement}
              data-index={index}
              data-level={level}
              className={classes.line}
              style={{ top: start }}
            >
              <time title={formatDateTime(at)}>
                <span className={classes.date}>{day.format(at)} </span>
                {clock.format(at)}
              </time>
              <span className={classes.level}>{level}</span>
              {nameOf && <span className={classes.source}>{nameOf(source)}</span>}
              <span className={classes.text}>{text}</span>
            </div>
          );
        })}
      </div>
    </div>
  );
}
