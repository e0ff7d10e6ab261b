const ROWS_PER_STATEMENT = 500;

/** A statement takes a limited number of parameters. */
export function* inStatements<Row>(rows: Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    yield rows.slice(start, start + ROWS_PER_STATEMENT);
  }
}
