import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../base/errors.ts';
import { definitionNames, loadSkill } from './load.ts';
import type { SkillReport } from './skill.ts';

const POLL_MS = 500;
/** With over a hundred folders each is looked at less often, so that the polling stays at a small share of a core. */
const POLL_MS_PER_FOLDER = 5;
/** Editors save in several steps; a state that lasts this long is the finished one. */
const SETTLE_MS = 50;

let watched = 0;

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
 * Reports at its first look, so that no edit slips in before the watch, and then after every change to the
 * definition files. It polls, because change events stop when a folder is replaced and never come from network drives.
 */
export function watchSkill(folder: string, onReport: (report: SkillReport) => void): { stop(): void } {
  let stopped = false;
  async function poll(): Promise<void> {
    let reported: string | undefined;
    for (;;) {
      await sleep(Math.max(POLL_MS, watched * POLL_MS_PER_FOLDER), undefined, { ref: false });
      if (stopped) return;
      const seen = await fingerprint(folder);
      if (seen === reported) continue;
      await sleep(SETTLE_MS, undefined, { ref: false });
      const report = await loadSkill(folder);
      if (seen !== (await fingerprint(folder)) || stopped) continue;
      reported = seen;
      onReport(report);
    }
  }
  watched += 1;
  void poll();
  return {
    stop() {
      if (!stopped) watched -= 1;
      stopped = true;
    },
  };
}
