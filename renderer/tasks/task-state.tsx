import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { TaskState } from '../../main/tasks/task.ts';
import { StateBadge, type Tone } from '../kit/index.ts';

export const TASK_TONES: Record<TaskState, Tone> = {
  submitted: 'idle',
  working: 'busy',
  'input-required': 'warn',
  'auth-required': 'warn',
  completed: 'good',
  failed: 'bad',
  rejected: 'bad',
  canceled: 'idle',
};

export const isActive = (state: TaskState): boolean => state === 'submitted' || state === 'working';
export const isPaused = (state: TaskState): boolean => TASK_TONES[state] === 'warn';

export function TaskStateBadge({ state }: { state: TaskState }): ReactNode {
  const { t } = useTranslation('tasks');
  return <StateBadge tone={TASK_TONES[state]}>{t(`state.${state}`)}</StateBadge>;
}
