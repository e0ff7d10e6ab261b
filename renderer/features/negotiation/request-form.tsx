import { Button, Group, NumberInput, Stack, TagsInput, Textarea, TextInput } from '@mantine/core';
import { getHotkeyHandler } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useAgentNames } from '../../agents/use-agents.ts';
import type { Inputs } from '../../api/client.ts';
import { useDraft } from '../../kit/index.ts';

const BLANK = { task: '', seconds: '' as string | number, budget: '', among: [] as string[] };

interface RequestFormProps {
  busy: boolean;
  /** Once there are bids, awarding is the main action. */
  secondary: boolean;
  onSubmit: (input: Inputs['negotiation']['collect']) => void;
}

export function RequestForm({ busy, secondary, onSubmit }: RequestFormProps): ReactNode {
  const { t } = useTranslation('negotiation');
  const names = useAgentNames();
  const [draft, setDraft] = useDraft<typeof BLANK>('negotiation', BLANK);
  const { task, seconds, budget, among } = draft;
  const change = (more: Partial<typeof BLANK>): void => setDraft({ ...draft, ...more });

  function submit(event: { preventDefault(): void }): void {
    event.preventDefault();
    if (!task.trim()) return;
    const request = {
      task_summary: task,
      max_latency_ms: Math.round(Number(seconds) * 1000) || undefined,
      max_cost_amount: budget.trim() || undefined,
    };
    onSubmit({ request, among: among.length > 0 ? among : undefined });
  }

  return (
    <Stack component="form" gap="sm" onSubmit={submit}>
      <Textarea
        label={t('form.task')}
        placeholder={t('form.taskExample')}
        autosize
        minRows={2}
        maxRows={8}
        value={task}
        onChange={({ target }) => change({ task: target.value })}
        onKeyDown={getHotkeyHandler([['mod+Enter', submit]])}
      />
      <Group gap="sm" align="flex-end">
        <TagsInput
          label={t('form.among')}
          placeholder={among.length > 0 ? undefined : t('form.everyone')}
          flex="1 1 260px"
          data={Object.values(names)}
          value={among}
          onChange={(chosen) => change({ among: chosen })}
        />
        <NumberInput
          label={t('form.seconds')}
          placeholder={t('form.noLimit')}
          w={150}
          hideControls
          allowNegative={false}
          value={seconds}
          onChange={(value) => change({ seconds: value })}
        />
        <TextInput
          label={t('form.budget')}
          placeholder={t('form.noLimit')}
          w={150}
          inputMode="decimal"
          value={budget}
          onChange={({ target }) => change({ budget: target.value })}
        />
        <Button
          type="submit"
          variant={secondary ? 'default' : 'filled'}
          loading={busy}
          disabled={!task.trim()}
        >
          {t('form.collect')}
        </Button>
      </Group>
    </Stack>
  );
}
