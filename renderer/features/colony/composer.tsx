import { Button, Group, MultiSelect, Paper, Select, Stack, Textarea } from '@mantine/core';
import { IconPlus, IconSparkles, IconX } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Plan, Step } from '../../../main/colony/plan.ts';
import { trpc } from '../../api/client.ts';
import { LiveTurn } from '../../chat/live-turn.tsx';
import { ErrorNote, IconButton, Section, useDraft } from '../../kit/index.ts';
import { stepName } from './plan-graph.tsx';

const PRIORITIES = ['high', 'normal', 'low'] as const;
const INLINE = { meta: { inline: true } };

/** A step's JSON is its value in the pickers. */
type Stages = string[][];

function planOf(stages: Stages): Plan {
  const nodes = stages.map((stage) => stage.map((step) => JSON.parse(step) as Step));
  return { serial: nodes.map((steps) => (steps.length === 1 && steps[0]) || { parallel: steps }) };
}

function stagesOf(proposed: Plan): Stages {
  return ('serial' in proposed ? proposed.serial : [proposed]).map((stage) =>
    ('parallel' in stage ? stage.parallel : [stage]).map((step) => JSON.stringify(step)),
  );
}

/** JSON objects and lists go to a bee as such, and anything else as text. */
function inputOf(request: string): unknown {
  try {
    return /^\s*[{[]/.test(request) ? JSON.parse(request) : request;
  } catch {
    return request;
  }
}

/** In a small window a run would start out of sight, below the form. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'center' });
}

export function Composer({ steps }: { steps: Step[] }): ReactNode {
  const { t } = useTranslation('colony');
  const [request, setRequest] = useDraft('colony.request', '');
  const [stages, setStages] = useDraft<Stages>('colony.stages', [[]]);
  const [priority, setPriority] = useState<(typeof PRIORITIES)[number]>('normal');
  const run = useMutation(trpc.colony.run.mutationOptions(INLINE));
  const propose = useMutation(
    trpc.colony.propose.mutationOptions({ ...INLINE, onSuccess: (plan) => setStages(stagesOf(plan)) }),
  );
  const filled = stages.filter((stage) => stage.length > 0);
  // A step that was chosen stays shown while its bee is away.
  const values = [...new Set([...steps.map((step) => JSON.stringify(step)), ...stages.flat()])];
  const options = (['capability', 'agent'] as const).map((kind) => ({
    group: t(`kind.${kind}`),
    items: values.flatMap((value) => {
      const step = JSON.parse(value) as Step;
      return kind in step ? { value, label: stepName(step) } : [];
    }),
  }));
  const start = (): void => {
    propose.reset();
    run.mutate({ input: inputOf(request), plan: planOf(filled), priority });
  };
  return (
    <Section title={t('plan.title')} description={t('plan.description')}>
      <Paper withBorder p="md">
        <Stack gap="sm">
          <Textarea
            autosize
            minRows={2}
            maxRows={8}
            label={t('plan.request')}
            placeholder={t('plan.requestHint')}
            value={request}
            onChange={({ target }) => setRequest(target.value)}
          />
          {stages.map((stage, index) => (
            <Group key={index} gap={8} align="flex-end" wrap="nowrap">
              <MultiSelect
                flex={1}
                searchable
                label={t('plan.stage', { number: index + 1 })}
                placeholder={stage.length === 0 ? t('plan.choose') : undefined}
                data={options}
                value={stage}
                onChange={(chosen) => setStages(stages.with(index, chosen))}
              />
              {stages.length > 1 && (
                <IconButton
                  icon={IconX}
                  mb={4}
                  label={t('plan.removeStage', { number: index + 1 })}
                  onClick={() => setStages(stages.toSpliced(index, 1))}
                />
              )}
            </Group>
          ))}
          <ErrorNote error={propose.error ?? run.error} />
          <Group gap={8}>
            <Button
              variant="default"
              leftSection={<IconPlus size={16} />}
              onClick={() => setStages([...stages, []])}
            >
              {t('plan.addStage')}
            </Button>
            <Button
              variant="default"
              leftSection={<IconSparkles size={16} />}
              disabled={!request.trim()}
              loading={propose.isPending}
              onClick={() => propose.mutate({ request })}
            >
              {t('plan.propose')}
            </Button>
            <Select
              ml="auto"
              w={150}
              allowDeselect={false}
              aria-label={t('priority.label')}
              data={PRIORITIES.map((value) => ({ value, label: t(`priority.${value}`) }))}
              value={priority}
              onChange={(value) => value && setPriority(value)}
            />
            <Button disabled={filled.length === 0} loading={run.isPending} onClick={start}>
              {t('plan.run')}
            </Button>
          </Group>
        </Stack>
      </Paper>
      {run.data && (
        <Paper key={run.data.key} ref={reveal} withBorder p="md">
          <LiveTurn taskKey={run.data.key} />
        </Paper>
      )}
    </Section>
  );
}
