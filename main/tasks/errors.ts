import { SkepError } from '../base/errors.ts';

export type TaskErrorCode =
  | 'task-not-found'
  | 'task-finished'
  | 'task-busy'
  | 'task-overtaken'
  | 'context-not-found'
  | 'context-mismatch'
  | 'queue-full'
  | 'agent-stopped';

export class TaskError extends SkepError<TaskErrorCode> {
  override name = 'TaskError';
}

export function taskNotFound(id: string): TaskError {
  return new TaskError('task-not-found', `There is no task ${id} for this caller. Check the id.`);
}

export function agentStopped(): TaskError {
  return new TaskError('agent-stopped', 'The agent is stopped. Start it and try again.');
}

export function taskCanceled(): SkepError {
  return new SkepError('canceled', 'The task was cancelled.');
}

export function overtaken(id: string): TaskError {
  return new TaskError('task-overtaken', `Another host changed task ${id} first. Try again.`);
}
