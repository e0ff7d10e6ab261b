import { Button, Group, Radio, Stack, Text, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Question } from '../../../main/quiz/quiz.ts';
import { useDraft } from '../../kit/index.ts';
import { LETTERS } from './use-play.ts';

interface QuestionEditorProps {
  question: Question;
  draftKey: string;
  onSave: (question: Question) => void;
  onCancel: () => void;
}

function faultOf({ question, options }: Question): string | undefined {
  if ([question, ...options].some((text) => text.trim() === '')) return 'editor.empty';
  return new Set(options.map((option) => option.trim())).size < options.length ? 'editor.same' : undefined;
}

export function QuestionEditor({ question, draftKey, onSave, onCancel }: QuestionEditorProps): ReactNode {
  const { t } = useTranslation('quiz');
  const [draft, setDraft, forget] = useDraft<Question>(draftKey, question);
  const change = (changed: Partial<Question>): void => setDraft({ ...draft, ...changed });
  const fault = faultOf(draft);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        forget();
        onSave(draft);
      }}
    >
      <Stack gap="sm">
        <Textarea
          autosize
          autoFocus
          label={t('editor.question')}
          value={draft.question}
          onChange={({ target }) => change({ question: target.value })}
        />
        <Radio.Group
          label={t('editor.options')}
          value={draft.answer}
          onChange={(answer) => change({ answer })}
        >
          <Stack gap={6} mt={4}>
            {LETTERS.map((letter, place) => (
              <Group key={letter} gap="xs" wrap="nowrap">
                <Radio value={letter} aria-label={t('editor.isRight', { letter })} />
                <TextInput
                  flex={1}
                  leftSection={letter}
                  aria-label={t('editor.option', { letter })}
                  value={draft.options[place]}
                  onChange={({ target }) => change({ options: draft.options.with(place, target.value) })}
                />
              </Group>
            ))}
          </Stack>
        </Radio.Group>
        <Textarea
          autosize
          label={t('editor.explanation')}
          value={draft.explanation}
          onChange={({ target }) => change({ explanation: target.value })}
        />
        <Group gap={8} wrap="nowrap">
          <Text size="xs" flex={1} c={fault ? 'red' : 'dimmed'} role="status">
            {t(fault ?? 'editor.note')}
          </Text>
          <Button
            size="xs"
            variant="default"
            onClick={() => {
              forget();
              onCancel();
            }}
          >
            {t('cancel')}
          </Button>
          <Button size="xs" type="submit" disabled={fault !== undefined}>
            {t('save')}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
