import { resolve } from 'node:path';
import envPaths from 'env-paths';

export const SKILL_COPIES = 'skills';
export const PROJECT_COPIES = 'projects';
/** Where the data folder keeps what was copied in. Backups and moves take these along. */
export const COPIES = [SKILL_COPIES, PROJECT_COPIES];

/** The data folder: `SKEP_HOME`, or the platform's usual place. */
export function dataFolder(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.SKEP_HOME || envPaths('skep', { suffix: '' }).data);
}
