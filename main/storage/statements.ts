import type { Compilable, CompiledQuery } from 'kysely';

const ROWS_PER_STATEMENT = 500;

/** A statement takes a limited number of parameters. */
export function* inStatements<Row>(rows: Row[], size = ROWS_PER_STATEMENT): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += size) {
    yield rows.slice(start, start + size);
  }
}

/**
 * Building and compiling a query costs more than running it, so a hot one is compiled once and given new
 * parameters. They replace the query's own values, in order.
 */
export function compiledOnce<Row>(query: Compilable<Row>): (parameters: unknown[]) => CompiledQuery<Row> {
  const compiled = query.compile();
  return (parameters) => ({ ...compiled, parameters });
}

const ROWS_PER_INSERT = 32;

/** Inserts rows that all have the same keys in the same order, with one compiled statement for each length. */
export function bulkInsert<Row extends object>(
  build: (rows: Row[]) => Compilable,
): (rows: Row[]) => CompiledQuery[] {
  const byLength: ReturnType<typeof compiledOnce>[] = [];
  return (all) =>
    [...inStatements(all, ROWS_PER_INSERT)].map((rows) => {
      const statement = (byLength[rows.length] ??= compiledOnce(build(rows.map(blanked))));
      return statement(rows.flatMap((row): unknown[] => Object.values(row)));
    });
}

/** So that a kept statement holds on to nobody's data. */
function blanked<Row extends object>(row: Row): Row {
  return Object.fromEntries(Object.keys(row).map((column) => [column, 0])) as Row;
}
