import type { Part } from '../tasks/task.ts';
import type { WireTask } from './wire.ts';

/** A task's result, or else the question or the reason that it ended with. */
export function resultParts({ artifacts, status }: WireTask): Part[] {
  return artifacts?.length ? artifacts.flatMap(({ parts }) => parts) : (status.message?.parts ?? []);
}
