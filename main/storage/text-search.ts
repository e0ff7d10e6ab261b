import { sql, type Expression, type SqlBool } from 'kysely';
import { isPostgres } from './dialect.ts';
import type { TaskDatabase, TaskTables } from './task-tables.ts';

/** PostgreSQL refuses a search vector over 1 MiB, which no text of this length reaches. */
const VECTOR_CHARS = 200_000;

/** Each database's own full-text index, over the table `task_search`. */
export interface TextSearch {
  put(database: TaskDatabase, rows: TaskTables['task_search'][]): Promise<unknown>;
  /** Every word must occur. One with punctuation in it is a phrase. */
  matches(words: string[]): Expression<SqlBool>;
}

const sqliteSearch: TextSearch = {
  put: (database, rows) =>
    database
      .replaceInto('task_search')
      .values(rows.map(({ rowid, text }) => ({ rowid, text: spaced(text) })))
      .execute(),
  matches: (words) =>
    sql`task_search match ${words.map((word) => `"${spaced(word).replaceAll('"', '""')}"`).join(' ')}`,
};

const postgresSearch: TextSearch = {
  put: (database, rows) =>
    database
      .insertInto('task_search')
      .values(rows.map(({ rowid, text }) => ({ rowid, text: bareWords(text.slice(0, VECTOR_CHARS)) })))
      .onConflict((conflict) =>
        conflict.column('rowid').doUpdateSet((row) => ({ text: row.ref('excluded.text') })),
      )
      .execute(),
  matches(words) {
    const phrases = words.map(bareWords);
    const indexed = sql`to_tsvector('simple', text) @@ plainto_tsquery('simple', ${phrases.join('')})`;
    const inOrder = phrases.map((phrase) => sql`strpos(text, ${phrase}) > 0`);
    return sql`${sql.join([indexed, ...inOrder], sql` and `)}`;
  },
};

export function textSearchOf(database: TaskDatabase): TextSearch {
  return isPostgres(database) ? postgresSearch : sqliteSearch;
}

/** Scripts without spaces are indexed a character at a time, so that a word of any length is a phrase. */
function spaced(text: string): string {
  return text
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, ' $& ')
    .replaceAll('\0', ' ');
}

/** The words as SQLite's tokenizer finds them, whatever the server's locale, each between spaces. */
function bareWords(text: string): string {
  const folded = spaced(text)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  return ` ${folded} `.replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ');
}
