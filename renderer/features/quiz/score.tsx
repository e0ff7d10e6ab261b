import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Question } from '../../../main/quiz/quiz.ts';
import classes from './quiz.module.css';
import { LETTERS, type Play } from './use-play.ts';

interface ScoreProps {
  questions: Question[];
  play: Play;
  onReopen: (indexes: number[]) => void;
}

export function Score({ questions, play: { score, outcomes }, onReopen }: ScoreProps): ReactNode {
  const { t } = useTranslation('quiz');
  const all = [...outcomes.keys()];
  const missed = all.filter((index) => outcomes[index] !== 'right');
  return (
    <Stack gap="sm">
      <Group justify="space-between" gap="xs">
        <Text fz={22} fw={620} role="status">
          {t('score', { score, total: all.length })}
        </Text>
        <Group gap={8}>
          <Button size="xs" variant="default" onClick={() => onReopen(all)}>
            {t('again')}
          </Button>
          {missed.length > 0 && (
            <Button size="xs" onClick={() => onReopen(missed)}>
              {t('retryMissed', { missed: missed.length })}
            </Button>
          )}
        </Group>
      </Group>
      {outcomes.includes('wrong') && (
        <ol className={classes.missed} aria-label={t('mistakes')}>
          {questions.map(
            ({ question, options, answer }, index) =>
              outcomes[index] === 'wrong' && (
                <li key={index} value={index + 1} dir="auto">
                  {question}
                  <Text fw={600}>{options[LETTERS.indexOf(answer)]}</Text>
                </li>
              ),
          )}
        </ol>
      )}
    </Stack>
  );
}
