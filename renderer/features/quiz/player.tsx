import { Anchor, Badge, Button, Group, Loader, Paper, Text } from '@mantine/core';
import { IconArrowRight, IconPencil, IconRefresh } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Question, Quiz } from '../../../main/quiz/quiz.ts';
import { trpc } from '../../api/client.ts';
import { IconButton, useDraft } from '../../kit/index.ts';
import { ExportMenu } from './export-menu.tsx';
import { QuestionCard } from './question-card.tsx';
import { QuestionEditor } from './question-editor.tsx';
import classes from './quiz.module.css';
import { Score } from './score.tsx';
import { Steps } from './steps.tsx';
import { LETTERS, usePlay } from './use-play.ts';

interface PlayerProps {
  /** Names what is kept about a question. Edits stay apart from the signed result. */
  nameFor: (question?: Question) => string;
  quiz: Quiz;
  /** More than the quiz has while it is still being written. */
  count: number;
  taskKey?: number;
}

export function Player({ nameFor, quiz, count, taskKey }: PlayerProps): ReactNode {
  const { t } = useTranslation('quiz');
  const [edits, setEdits] = useDraft<Record<number, Question | undefined>>(
    `quiz.${nameFor(quiz.questions[0])}`,
    {},
  );
  const questions = quiz.questions.map((original, place) => edits[place] ?? original);
  const play = usePlay(questions, count);
  const { index } = play;
  const question = questions[index];
  const isFinished = questions.length === count;
  const [isEditing, setEditing] = useState(false);
  const [discarded, setDiscarded] = useState<Question[]>([]);
  const redo = useMutation(trpc.quiz.redo.mutationOptions());
  const frame = useRef<HTMLDivElement>(null);

  /** What had the focus may be about to go, and the keys must keep working. */
  function act(action: () => void): void {
    action();
    frame.current?.focus({ preventScroll: true });
  }

  function replace(replacement: Question | undefined): void {
    setEdits((kept) => ({ ...kept, [index]: replacement }));
    setEditing(false);
    act(() => play.reopen([index]));
  }

  function redoQuestion(key: number, old: Question): void {
    setDiscarded([...discarded, old]);
    redo.mutate({ key, old, asked: [...questions, ...discarded] }, { onSuccess: replace });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, target } = event;
    // Keys from the export menu bubble here through its portal.
    if (
      isEditing ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      !frame.current?.contains(target as Node)
    )
      return;
    const letter = LETTERS.find((name, place) => name === key.toUpperCase() || String(place + 1) === key);
    if (letter) act(() => play.pick(letter));
    else if (key === 'ArrowLeft' || key === 'ArrowRight')
      act(() => play.go(index + (key === 'ArrowLeft' ? -1 : 1)));
    else if (key === 'Enter' && target === frame.current && play.picks[index]) play.next();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <Paper
      withBorder
      ref={frame}
      className={classes.player}
      role="group"
      aria-label={t('quiz')}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <Group className={classes.header} gap="xs" wrap="nowrap">
        <Text fw={600} truncate>
          {quiz.title || t('quiz')}
        </Text>
        {quiz.writer && (
          <Badge variant="default" flex="none" maw={220}>
            {quiz.writer === 'offline' ? t('offline') : quiz.writer}
          </Badge>
        )}
        <Text size="xs" c="dimmed" ml="auto" flex="none">
          {isFinished
            ? t('tally', { score: play.score, total: count })
            : t('written', { written: questions.length, total: count })}
        </Text>
        <ExportMenu quiz={{ ...quiz, questions }} disabled={!isFinished} />
      </Group>

      <div className={classes.body}>
        <Steps
          play={play}
          written={questions.length}
          disabled={isEditing}
          onGo={(place) => act(() => play.go(place))}
        />
        {index === count ? (
          <Score questions={questions} play={play} onReopen={(indexes) => act(() => play.reopen(indexes))} />
        ) : !question ? (
          <Group gap="xs" py="xl" justify="center" c="dimmed">
            <Loader size={14} />
            {t('waiting')}
          </Group>
        ) : isEditing ? (
          <QuestionEditor
            question={question}
            draftKey={`question.${nameFor(question)}`}
            onSave={replace}
            onCancel={() => act(() => setEditing(false))}
          />
        ) : (
          <QuestionCard
            label={t('position', { number: index + 1, total: count })}
            question={question}
            picked={play.picks[index]}
            onPick={(letter) => act(() => play.pick(letter))}
          />
        )}
      </div>

      {question && !isEditing && (
        <Group className={classes.footer} gap={6} wrap="nowrap">
          <IconButton
            icon={IconPencil}
            label={t('edit')}
            disabled={redo.isPending}
            onClick={() => setEditing(true)}
          />
          {taskKey !== undefined && isFinished && (
            <IconButton
              icon={IconRefresh}
              label={t('redo')}
              loading={redo.isPending}
              onClick={() => redoQuestion(taskKey, question)}
            />
          )}
          {edits[index] && (
            <Anchor component="button" size="xs" c="dimmed" flex="none" onClick={() => replace(undefined)}>
              {t('restore')}
            </Anchor>
          )}
          <Text size="xs" c="dimmed" ml="auto" mr={6} truncate>
            {t('keys')}
          </Text>
          <Button
            size="xs"
            flex="none"
            variant={play.picks[index] ? 'filled' : 'default'}
            rightSection={<IconArrowRight size={14} />}
            onClick={() => act(play.next)}
          >
            {t(play.picks[index] ? 'next' : 'skip')}
          </Button>
        </Group>
      )}
    </Paper>
  );
}
