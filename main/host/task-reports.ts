import { isFinal, textOf, type Task, type TaskEvent } from '../tasks/task.ts';
import type { HostedAgent } from './hosted-agent.ts';

/** Passes a task's event on to the open views, the agent's charts and its log. */
export function reportTaskEvent({ host, heartbeat, log }: HostedAgent, task: Task, event: TaskEvent): void {
  host.changes.notify('tasks');
  if (event.type === 'updated' || event.type === 'noted') return;
  host.changes.notify('agents');
  if (isFinal(task.state)) heartbeat.countFinishedTask();
  if (event.type === 'failed') log.error(`Task ${task.id} failed: ${textOf(event.message.parts)}`);
  else if (event.type === 'requeued') log.warn(`Task ${task.id} will run again: ${event.reason}`);
  else if (event.type !== 'submitted' && event.type !== 'started') {
    log.info(`Task ${task.id} is ${task.state} after ${task.updatedAt - task.createdAt} ms.`);
  }
}
