import type { ReactNode } from 'react';
import classes from './kit.module.css';

const TONES = { good: 'green-5', busy: 'blue-5', warn: 'honey-6', bad: 'red-5', idle: 'gray-5' };
export type Tone = keyof typeof TONES;

/** A coloured dot and a word: colour alone never carries a state. */
export function StateBadge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  const style = { '--tone': `var(--mantine-color-${TONES[tone]})` } as React.CSSProperties;
  return (
    <span className={classes.state} data-tone={tone} style={style}>
      {children}
    </span>
  );
}
