/** What the parent sends its guard, once. It goes over the pipe so that secrets stay out of `ps`. */
export interface GuardOrder {
  command: string;
  args: string[];
  cwd?: string;
  env: Record<string, string>;
  graceMs: number;
  shell?: boolean;
  hasWindows?: boolean;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export type GuardReport =
  | { type: 'started'; pid: number }
  | { type: 'failed'; code?: string; message: string }
  | ({ type: 'exited' } & Exit);
