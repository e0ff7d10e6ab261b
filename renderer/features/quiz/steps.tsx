import { UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import classes from './quiz.module.css';
import type { Play } from './use-play.ts';

interface StepsProps {
  play: Play;
  written: number;
  disabled: boolean;
  onGo: (index: number) => void;
}

/** A bar for each question. The arrow keys do the same, so Tab passes over them. */
export function Steps({ play, written, disabled, onGo }: StepsProps): ReactNode {
  const { t } = useTranslation('quiz');
  return (
    <div className={classes.steps}>
      {play.outcomes.map((outcome, index) => (
        <UnstyledButton
          key={index}
          className={classes.step}
          tabIndex={-1}
          disabled={disabled || index >= written}
          data-outcome={outcome}
          data-unwritten={index >= written || undefined}
          aria-current={index === play.index ? 'step' : undefined}
          aria-label={t(`step.${outcome ?? 'open'}`, { number: index + 1 })}
          onClick={() => onGo(index)}
        />
      ))}
    </div>
  );
}
