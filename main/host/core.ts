/** What serves an agent's public port: Skep's own core, or a Bindu Python core. */
export interface Core {
  url: string;
  port: number;
  /** Really asks the agent. It rejects with the reason when the agent is not well. */
  probe(signal: AbortSignal): Promise<{ memoryBytes?: number }>;
  /** Resolves once the port is closed and no process is left. */
  close(): Promise<void>;
}
