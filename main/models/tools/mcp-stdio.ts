import {
  type JSONRPCMessage,
  ReadBuffer,
  type Transport,
  serializeMessage,
} from '@modelcontextprotocol/client';
import { type Child, type LaunchOptions, launch } from '../../processes/launch.ts';

/** MCP over stdio. Unlike the client's own transport, it leaves no server behind when the host is killed. */
export class GuardedStdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #program: LaunchOptions;
  readonly #buffer = new ReadBuffer();
  #child?: Child;

  constructor(program: LaunchOptions) {
    this.#program = program;
  }

  /** The end of the server's stderr, which says why it failed. */
  lastLines(): string[] {
    return this.#child?.lastLines() ?? [];
  }

  async start(): Promise<void> {
    this.#child = await launch({ ...this.#program, rawStdout: true });
    this.#child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    void this.#child.exited.then(() => this.onclose?.());
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close(): Promise<void> {
    await this.#child?.stop();
  }

  #receive(chunk: Buffer | string): void {
    try {
      this.#buffer.append(chunk);
      for (let message; (message = this.#buffer.readMessage());) this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
      // Good messages may wait behind the bad one.
      setImmediate(() => this.#receive(''));
    }
  }
}
