import { Select, SimpleGrid, Stack, TagsInput, TextInput, Textarea } from '@mantine/core';
import { IconForms } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useState, type ChangeEvent, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { SkillForm } from '../../../../main/skills/form.ts';
import { api, trpc } from '../../../api/client.ts';
import { Empty, ErrorNote } from '../../../kit/index.ts';
import classes from '../skills.module.css';
import { MEDIA_TYPES, RUNNERS } from './completion.ts';
import type { Workspace } from './use-workspace.ts';

type TextField = 'name' | 'description' | 'version' | 'author' | 'instructions';
type ListField = 'tags' | 'input_modes' | 'output_modes';

/**
 * All edits are applied to the files as they were when the form opened, so a field that is emptied and typed
 * again keeps its place and comments. Give it a new key when the files change by any other way.
 */
export function SkillFormView({ workspace }: { workspace: Workspace }): ReactNode {
  const { t } = useTranslation('skills');
  const [files] = useState(workspace.definitions);
  const [edits, setEdits] = useState<Partial<SkillForm>>({});
  const form = useQuery(trpc.skills.form.queryOptions({ files }, { staleTime: 'static' }));
  const applying = useMutation({
    mutationFn: (all: Partial<SkillForm>) => api.skills.applyForm.query({ files, edits: all }),
    retry: (_, error: Error & { data?: unknown }) => !error.data,
    scope: { id: 'skill-form' },
    onSuccess(written) {
      // A SKILL.md that only held instructions goes when they do.
      for (const { name } of [...workspace.definitions, ...written]) {
        workspace.edit(name, written.find((file) => file.name === name)?.text ?? '');
      }
    },
  });

  if (form.data === undefined) return <ErrorNote error={form.error} />;
  if (form.data === null)
    return <Empty icon={IconForms} title={t('form.unreadable')} description={t('form.unreadableHint')} />;

  const values = { ...form.data, ...edits };
  const change = (edit: Partial<SkillForm>): void => {
    setEdits({ ...edits, ...edit });
    applying.mutate({ ...edits, ...edit });
  };
  const text = (field: TextField): object => ({
    label: t(`form.${field}`),
    value: values[field],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => change({ [field]: target.value }),
  });
  const list = (field: ListField): object => ({
    label: t(`form.${field}`),
    value: values[field],
    onChange: (items: string[]) => change({ [field]: items }),
  });

  return (
    <div className={classes.scroll}>
      <Stack p="md" maw={760}>
        <SimpleGrid cols={3}>
          <TextInput {...text('name')} />
          <TextInput {...text('version')} placeholder="1.0.0" />
          <TextInput {...text('author')} />
        </SimpleGrid>
        <Textarea {...text('description')} description={t('fields.description')} autosize minRows={2} />
        <SimpleGrid cols={2}>
          <TagsInput {...list('tags')} />
          <Select
            label={t('form.runner')}
            data={RUNNERS.map((value) => ({ value, label: t(`runners.${value}`) }))}
            value={values.runner || 'prompt'}
            onChange={(runner) => change({ runner: runner ?? '' })}
          />
          <TagsInput
            {...list('input_modes')}
            data={MEDIA_TYPES}
            placeholder={values.input_modes.length ? '' : MEDIA_TYPES[0]}
          />
          <TagsInput
            {...list('output_modes')}
            data={MEDIA_TYPES}
            placeholder={values.output_modes.length ? '' : MEDIA_TYPES[0]}
          />
        </SimpleGrid>
        <Textarea
          label={t('form.examples')}
          description={t('form.examplesHint')}
          autosize
          minRows={2}
          value={values.examples.map((example) => example.replaceAll('\n', '↵')).join('\n')}
          onChange={({ target }) =>
            change({ examples: target.value.split('\n').map((line) => line.replaceAll('↵', '\n')) })
          }
        />
        <Textarea {...text('instructions')} description={t('form.instructionsHint')} autosize minRows={6} />
      </Stack>
    </div>
  );
}
