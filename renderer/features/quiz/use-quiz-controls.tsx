import { Button, NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Difficulty } from '../../../main/quiz/quiz.ts';
import type { Part } from '../../../main/tasks/task.ts';
import { api } from '../../api/client.ts';
import { notifyError, useDraft } from '../../kit/index.ts';

const COUNTS = ['3', '5', '10', '15', '20', '30', '50'];
const DIFFICULTIES: Difficulty[] = ['easy', 'medium', 'hard'];
const USUAL = { count: '10', difficulty: 'medium' };

interface QuizControls {
  controls: ReactNode;
  /** The message with the choices put into words ahead of it, which any quiz agent can follow. */
  withChoices: (parts: Part[]) => Part[];
}

export function useQuizControls(agentId: string): QuizControls {
  const { t } = useTranslation('quiz');
  const [choices, setChoices] = useDraft<typeof USUAL>(`quizChoices.${agentId}`, USUAL);
  const { count, difficulty } = choices;
  const isUsual = count === USUAL.count && difficulty === USUAL.difficulty;
  return {
    controls: (
      <>
        <NativeSelect
          size="xs"
          flex="none"
          aria-label={t('count')}
          data={COUNTS.map((value) => ({ value, label: t('questions', { total: value }) }))}
          value={count}
          onChange={({ target }) => setChoices({ ...choices, count: target.value })}
        />
        <NativeSelect
          size="xs"
          flex="none"
          aria-label={t('difficulty')}
          data={DIFFICULTIES.map((value) => ({ value, label: t(`level.${value}`) }))}
          value={difficulty}
          onChange={({ target }) => setChoices({ ...choices, difficulty: target.value })}
        />
      </>
    ),
    withChoices: (parts) =>
      isUsual ? parts : [{ kind: 'text', text: t(`order.${difficulty}`, { total: count }) }, ...parts],
  };
}

/** For a newcomer who has no text at hand. */
export function SampleButton({ onText }: { onText: (text: string) => void }): ReactNode {
  const { t } = useTranslation('quiz');
  return (
    <Button
      variant="default"
      size="xs"
      onClick={() => void api.quiz.sample.query().then(onText, notifyError)}
    >
      {t('sample')}
    </Button>
  );
}
