// How a host hands tasks to a program on `skep/sdk`: lines of JSON over one private socket. A gRPC call for each
// task costs more than all the rest of its handling, and its replies come too far apart to share a commit.
import type { Socket } from 'node:net';
import type { HandleRequest, HandleResponse } from '../bindu/contract.ts';

/** Begins a callback address that is such a socket's path. */
export const CHANNEL_SCHEME = 'skep:';

/** One with neither a request nor `cancel` is a heartbeat. */
export interface Order {
  id: number;
  request?: HandleRequest;
  cancel?: true;
}

/** Any number with `text` may come first. One without it answers the order. */
export interface Report {
  id: number;
  text?: string;
  response?: Partial<HandleResponse>;
  error?: string;
  /** In answer to a heartbeat. Only the program knows: the process that was launched is often its shell. */
  memoryBytes?: number;
}

/** Returns the function that sends. What is sent in one turn of the event loop leaves in one write. */
export function openChannel<Received, Sent>(
  socket: Socket,
  receive: (message: Received) => void,
): (message: Sent) => void {
  let unfinished = '';
  let unsent = '';
  // Whoever holds the socket hears of a failure when it closes.
  socket.setEncoding('utf8').on('error', () => undefined);
  socket.on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    try {
      for (const line of lines) receive(JSON.parse(line) as Received);
    } catch {
      socket.destroy();
    }
  });
  const flush = (): void => {
    socket.write(unsent);
    unsent = '';
  };
  return (message) => {
    const line = `${JSON.stringify(message)}\n`;
    if (!unsent) setImmediate(flush);
    unsent += line;
  };
}
