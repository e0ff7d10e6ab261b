import type { RunUpdate } from '../../main/tasks/task.ts';

/** A run context that keeps what is emitted. */
export function recordingContext() {
  const controller = new AbortController();
  const updates: RunUpdate[] = [];
  return {
    signal: controller.signal,
    emit: (update: RunUpdate) => void updates.push(update),
    cancel: () => controller.abort(new Error('Canceled')),
    emitted: <Type extends RunUpdate['type']>(type: Type) =>
      updates.filter((update): update is Extract<RunUpdate, { type: Type }> => update.type === type),
  };
}
