import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Plan, Step, StepRecord } from '../../../main/colony/plan.ts';
import type { PLAN_KEY as HostPlanKey } from '../../../main/colony/run-plan.ts';
import type { Metadata, TaskState } from '../../../main/tasks/task.ts';
import { StateBadge, type Tone } from '../../kit/index.ts';
import { isActive } from '../../tasks/task-state.tsx';
import classes from './colony.module.css';

const PLAN_KEY: typeof HostPlanKey = 'skep.plan';

type ShownState = StepRecord['state'] | 'ahead' | 'skipped';
const TONES: Record<ShownState, Tone> = {
  ahead: 'idle',
  skipped: 'idle',
  canceled: 'idle',
  waiting: 'warn',
  working: 'busy',
  completed: 'good',
  failed: 'bad',
};

interface PlannedTask {
  state: TaskState;
  metadata: Metadata;
}

export function stepName(step: Step): string {
  return 'agent' in step ? step.agent : step.capability;
}

/** A step's last record may say that it runs, when the task has since been stopped. */
function shownState(record: StepRecord | undefined, task: PlannedTask): ShownState {
  if (isActive(task.state)) return record?.state ?? 'ahead';
  if (!record) return 'skipped';
  return record.state === 'waiting' || record.state === 'working' ? 'canceled' : record.state;
}

function Node({ plan, path, task }: { plan: Plan; path: string; task: PlannedTask }): ReactNode {
  const { t } = useTranslation('colony');
  if ('serial' in plan || 'parallel' in plan) {
    const [kind, nodes] =
      'serial' in plan ? (['serial', plan.serial] as const) : (['parallel', plan.parallel] as const);
    return (
      <ol className={classes[kind]} aria-label={t(`graph.${kind}`)}>
        {nodes.map((node, index) => (
          <li key={index}>
            {kind === 'parallel' && <span className={classes.bars} />}
            <Node plan={node} path={`${path}.${index}`} task={task} />
          </li>
        ))}
      </ol>
    );
  }
  const record = task.metadata[path] as StepRecord | undefined;
  const state = shownState(record, task);
  return (
    <div className={classes.step} data-state={state} title={record?.error}>
      <Text fw={560} truncate>
        {stepName(plan)}
      </Text>
      <div className={classes.minor}>
        {'agent' in plan ? t('graph.local') : (record?.by ?? t('graph.anyBee'))}
      </div>
      <StateBadge tone={TONES[state]}>{t(`step.${state}`)}</StateBadge>
    </div>
  );
}

/** A task's plan as it stands: left to right in order, top to bottom together. Nothing for a task without one. */
export function PlanGraph({ task }: { task: PlannedTask }): ReactNode {
  const { t } = useTranslation('colony');
  const plan = task.metadata[PLAN_KEY] as Plan | undefined;
  if (!plan) return null;
  return (
    <div className={classes.graph} role="group" aria-label={t('graph.title')} tabIndex={0}>
      <Node plan={plan} path={`${PLAN_KEY}.0`} task={task} />
    </div>
  );
}
