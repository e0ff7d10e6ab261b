import type { ZodError } from 'zod';

/** A failure that the user can act on. Its message is one line: the cause, then the remedy. */
export class SkepError<Code extends string = string> extends Error {
  override name = 'SkepError';
  readonly code: Code;

  constructor(code: Code, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.name === 'ZodError' ? describeIssues(error as ZodError) : error.message;
}

/** Our own messages are sentences that name their field. Zod's need it named. */
function describeIssues({ issues }: ZodError): string {
  return issues
    .map(({ path, message }) =>
      path.length > 0 && !message.endsWith('.') ? `${path.join('.')}: ${message}` : message,
    )
    .join('; ');
}

/** The `code` of a system error (`ENOENT`) or of a `SkepError`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
