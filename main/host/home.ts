import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** The data folder: `SKEP_HOME`, or the platform's usual place. */
export function dataFolder(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.SKEP_HOME || envPaths('skep', { suffix: '' }).data);
}
