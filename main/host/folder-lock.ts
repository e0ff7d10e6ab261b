import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';

/** One host per data folder. The system drops SQLite's file lock when its holder dies, so it never goes stale. */
export function lockFolder(home: string): Disposable {
  let lock: Sqlite.Database | undefined;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    lock = new Sqlite(join(home, 'host.lock'), { timeout: 0 });
    lock.pragma('journal_mode = MEMORY');
    lock.exec('begin exclusive');
    return { [Symbol.dispose]: () => lock?.close() };
  } catch (error) {
    lock?.close();
    throw codeOf(error) === 'SQLITE_BUSY'
      ? new SkepError(
          'host-running',
          `Skep is already running on ${home}. Use "skep add" to reach it, or set SKEP_HOME to another folder.`,
        )
      : new SkepError(
          'home-unusable',
          `Cannot use the data folder ${home}: ${messageOf(error)}. Check its permissions.`,
        );
  }
}
