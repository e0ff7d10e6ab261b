import { Group, NumberInput, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { FormDialog, IN_DIALOG } from '../../kit/index.ts';
import type { ModelRef } from './data.ts';

type Field = 'context' | 'input' | 'output';

/** The owner's own figures for a model, over those of its provider's list. */
export function FactsDialog({ modelRef, onClose }: { modelRef: ModelRef; onClose: () => void }): ReactNode {
  const { t } = useTranslation('models');
  const own = useQuery(trpc.models.facts.queryOptions(modelRef)).data;
  const models = useQuery(trpc.models.providers.models.queryOptions({ id: modelRef.providerId })).data;
  const save = useMutation(trpc.models.setFacts.mutationOptions({ ...IN_DIALOG, onSuccess: onClose }));
  const [edits, setEdits] = useState<Partial<Record<Field, number>>>({});

  const info = models?.find(({ id }) => id === modelRef.model);
  const listed = { context: info?.contextTokens, ...info?.price };
  const shown = { context: own?.contextTokens, ...own?.price, ...edits };
  const submit = (): void => {
    const { input = listed.input ?? 0, output = listed.output ?? 0 } = shown;
    const price = (shown.input ?? shown.output) === undefined ? undefined : { input, output };
    save.mutate({ ref: modelRef, facts: { contextTokens: shown.context, price } });
  };
  const field = (name: Field): ReactNode => (
    <NumberInput
      label={t(`facts.${name}`)}
      hideControls
      allowNegative={false}
      placeholder={String(listed[name] ?? t('facts.unknown'))}
      value={shown[name] ?? ''}
      onChange={(value) => setEdits({ ...edits, [name]: value === '' ? undefined : Number(value) })}
    />
  );
  return (
    <FormDialog
      title={t('facts.title')}
      action={t('save')}
      request={save}
      onSubmit={submit}
      onClose={onClose}
    >
      <Text c="dimmed">{t('facts.hint', { model: modelRef.model })}</Text>
      {field('context')}
      <Group grow>
        {field('input')}
        {field('output')}
      </Group>
    </FormDialog>
  );
}
