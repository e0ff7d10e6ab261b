import { format } from 'node:util';
import { LOG_LEVELS, type LogLevel } from '../../main/base/log.ts';

/** Any logger with these four methods will do, such as pino, winston or the console. */
export type Logger = Record<LogLevel, (message: string, ...details: unknown[]) => void>;

function loggerOf(write: (level: LogLevel, message: string, details: unknown[]) => void): Logger {
  const methods = LOG_LEVELS.map((level) => [
    level,
    (message: string, ...details: unknown[]) => write(level, message, details),
  ]);
  return Object.fromEntries(methods) as Logger;
}

/** Writes problems to stderr, and debug lines only in development mode. */
export function defaultLogger(devMode: boolean): Logger {
  return loggerOf((level, message, details) => {
    if (devMode || level !== 'debug') console[level](format('%s: %s', level, message, ...details));
  });
}

export function childLogger(parent: Logger, label: string): Logger {
  return loggerOf((level, message, details) => parent[level](`[${label}] ${message}`, ...details));
}
