import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../base/errors.ts';
import { definitionNames, loadSkill } from './load.ts';
import type { SkillReport } from './skill.ts';

const POLL_MS = 500;
/** Editors save in several steps; a state that lasts this long is the finished one. */
const SETTLE_MS = 50;

async function fingerprint(folder: string): Promise<string> {
  try {
    const marks = (await definitionNames(folder)).map(async (name) => {
      const { ino, size, mtimeMs, ctimeMs } = await stat(join(folder, name));
      return [name, ino, size, mtimeMs, ctimeMs];
    });
    return JSON.stringify(await Promise.all(marks));
  } catch (error) {
    return codeOf(error) ?? 'unreadable';
  }
}

/**
 * Reports once at the start, so that no edit slips in before the watch, and then after every change to the
 * definition files. It polls, because change events stop when a folder is replaced and never come from network drives.
 */
export function watchSkill(folder: string, onReport: (report: SkillReport) => void): { stop(): void } {
  let stopped = false;
  async function poll(): Promise<void> {
    let reported: string | undefined;
    while (!stopped) {
      const seen = await fingerprint(folder);
      if (seen === reported) {
        await sleep(POLL_MS, undefined, { ref: false });
        continue;
      }
      await sleep(SETTLE_MS, undefined, { ref: false });
      const report = await loadSkill(folder);
      if (seen !== (await fingerprint(folder)) || stopped) continue;
      reported = seen;
      onReport(report);
    }
  }
  void poll();
  return {
    stop() {
      stopped = true;
    },
  };
}
