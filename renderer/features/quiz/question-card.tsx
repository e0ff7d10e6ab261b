import { Badge, Group, Stack, Text, UnstyledButton } from '@mantine/core';
import { IconCheck, IconX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Letter, Question } from '../../../main/quiz/quiz.ts';
import classes from './quiz.module.css';
import { LETTERS, type Outcome } from './use-play.ts';

interface QuestionCardProps {
  label: string;
  question: Question;
  picked: Letter | undefined;
  onPick: (letter: Letter) => void;
}

export function QuestionCard({ label, question, picked, onPick }: QuestionCardProps): ReactNode {
  const { t } = useTranslation('quiz');
  const { answer, options, explanation, quote, beyondSource } = question;
  const outcomeOf = (letter: Letter): Outcome => {
    if (picked && letter === answer) return 'right';
    return letter === picked ? 'wrong' : undefined;
  };
  return (
    <Stack gap="sm">
      <div aria-live="polite">
        <Group gap="xs" mih={20}>
          <Text size="xs" c="dimmed">
            {label}
          </Text>
          {beyondSource && <Badge variant="default">{t('beyondSource')}</Badge>}
        </Group>
        <Text className={classes.question} dir="auto">
          {question.question}
        </Text>
      </div>
      <div className={classes.options}>
        {LETTERS.map((letter, place) => (
          <UnstyledButton
            key={letter}
            className={classes.option}
            disabled={picked !== undefined}
            data-outcome={outcomeOf(letter)}
            onClick={() => onPick(letter)}
          >
            <span className={classes.letter}>{letter}</span>
            <Text span flex={1} size="md" dir="auto">
              {options[place]}
            </Text>
            {outcomeOf(letter) === 'right' && <IconCheck size={16} />}
            {outcomeOf(letter) === 'wrong' && <IconX size={16} />}
          </UnstyledButton>
        ))}
      </div>
      <div aria-live="polite" className={classes.feedback}>
        {picked && (
          <>
            <Text dir="auto">
              <b>{picked === answer ? t('right') : t('wrong', { answer })}</b> {explanation}
            </Text>
            {!explanation.includes(quote) && (
              <blockquote className={classes.quote} dir="auto">
                {quote}
              </blockquote>
            )}
          </>
        )}
      </div>
    </Stack>
  );
}
