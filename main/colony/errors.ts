import { SkepError } from '../base/errors.ts';

export const ErrorCodes = {
  ERR_UNKNOWN: 'ERR_UNKNOWN',
  ERR_VALIDATION: 'ERR_VALIDATION',
  ERR_UNAUTHORIZED: 'ERR_UNAUTHORIZED',
  ERR_HANDSHAKE: 'ERR_HANDSHAKE',
  ERR_CONNECTION: 'ERR_CONNECTION',
  ERR_NO_HANDLER: 'ERR_NO_HANDLER',
  ERR_OVERLOADED: 'ERR_OVERLOADED',
  /** The bee is closing or restarting, so the task itself is not at fault. */
  ERR_UNAVAILABLE: 'ERR_UNAVAILABLE',
  ERR_TIMEOUT: 'ERR_TIMEOUT',
  ERR_TASK_CANCELLED: 'ERR_TASK_CANCELLED',
} as const;
export type ErrorCode = keyof typeof ErrorCodes;

export interface WireError {
  code: string;
  message: string;
  retryable: boolean;
}

/** An error as the colony's wire carries it. `retryable` says that another attempt may succeed. */
export class BeeError extends SkepError {
  override name = 'BeeError';
  readonly retryable: boolean;

  constructor(message: string, code: string = ErrorCodes.ERR_UNKNOWN, retryable = false) {
    super(code, message);
    this.retryable = retryable;
  }

  toJSON(): WireError {
    return { code: this.code, message: this.message, retryable: this.retryable };
  }
}

export class HandshakeError extends BeeError {
  override name = 'HandshakeError';

  constructor(message: string) {
    super(message, ErrorCodes.ERR_HANDSHAKE);
  }
}

export class ConnectionError extends BeeError {
  override name = 'ConnectionError';

  constructor(message: string, retryable = true) {
    super(message, ErrorCodes.ERR_CONNECTION, retryable);
  }
}

export class UnauthorizedError extends BeeError {
  override name = 'UnauthorizedError';

  constructor(message: string) {
    super(message, ErrorCodes.ERR_UNAUTHORIZED);
  }
}

/** For a handler to throw. */
export class TaskError extends BeeError {
  override name = 'TaskError';
}

export class TimeoutError extends TaskError {
  override name = 'TimeoutError';

  constructor(message: string) {
    super(message, ErrorCodes.ERR_TIMEOUT, true);
  }
}
