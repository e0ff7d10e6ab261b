import { randomUUID } from 'node:crypto';
import { join } from 'node:path';

/** Tells a project that Skep launched where its core listens. */
export const CORE_VARIABLE = 'SKEP_CORE';

/** A new gRPC address that other users cannot call: a socket in a private folder, or on Windows a named pipe. */
export function socketAddress(privateFolder: string): string {
  const name = randomUUID().slice(0, 8);
  return `unix:${process.platform === 'win32' ? `\\\\.\\pipe\\skep-${name}` : join(privateFolder, name)}`;
}

export function socketPath(address: string): string {
  return address.replace(/^unix:/, '');
}
