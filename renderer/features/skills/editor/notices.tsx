import { Alert, Button, Group, Stack, Text, UnstyledButton } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { SkillProblem } from '../../../../main/skills/skill.ts';
import { ProblemLine } from '../problem.tsx';
import classes from '../skills.module.css';
import { Difference } from './code.tsx';
import type { OpenFile } from './use-workspace.ts';

interface ConflictProps {
  file: OpenFile;
  onKeepMine: () => void;
  onTakeTheirs: () => void;
}

export function Conflict({ file: { path, text, disk }, onKeepMine, onTakeTheirs }: ConflictProps): ReactNode {
  const { t } = useTranslation('skills');
  const compare = (): string =>
    modals.open({
      title: path,
      size: 'xl',
      children: (
        <Stack gap="xs" h="60vh">
          <Text c="dimmed">{t('conflict.legend')}</Text>
          <Difference path={path} before={disk.text} after={text} />
        </Stack>
      ),
    });
  return (
    <Alert color="honey" radius={0} px={12} py={8} flex="none">
      <Group gap={8}>
        <Text flex="1 1 16em">{t('conflict.title', { path })}</Text>
        {Object.entries({ compare, theirs: onTakeTheirs, mine: onKeepMine }).map(([name, onClick]) => (
          <Button key={name} size="xs" variant="default" onClick={onClick}>
            {t(`conflict.${name}`)}
          </Button>
        ))}
      </Group>
    </Alert>
  );
}

interface ProblemsProps {
  problems: SkillProblem[];
  beyondModel: string[];
  /** The files on disk are broken, and an earlier version runs in their place. */
  heldBack: boolean;
  onShow: (problem: SkillProblem) => void;
}

export function Problems({ problems, beyondModel, heldBack, onShow }: ProblemsProps): ReactNode {
  const { t, i18n } = useTranslation('skills');
  const abilities = new Intl.ListFormat(i18n.language).format(
    beyondModel.map((name) => t(`abilities.${name}`)),
  );
  const notes = [
    problems.length === 0 && !heldBack && t('problems.none'),
    heldBack && t('problems.heldBack'),
    abilities && t('problems.beyondModel', { abilities }),
  ];
  return (
    <section className={classes.problems} aria-label={t('problems.title')} aria-live="polite">
      {problems.map((problem, index) => (
        <UnstyledButton key={index} className={classes.problem} onClick={() => onShow(problem)}>
          <ProblemLine problem={problem} />
        </UnstyledButton>
      ))}
      {notes.some(Boolean) && (
        <Text size="xs" c="dimmed" className={classes.problem}>
          {notes.filter(Boolean).join(' ')}
        </Text>
      )}
    </section>
  );
}
