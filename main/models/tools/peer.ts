import { z } from 'zod';
import type { RunInput } from '../../tasks/runner.ts';
import type { Metadata } from '../../tasks/task.ts';
import { type Tool, defineTool } from './tool.ts';

/** Agents that list each other would otherwise hand a task round for ever. */
const MAX_DELEGATIONS = 3;

export interface Peer {
  name: string;
  description: string;
  /** Sends a new task and returns its answer. `metadata` goes on the message. */
  ask(text: string, metadata: Metadata, signal: AbortSignal): Promise<string>;
}

export function peerTool(peer: Peer, { messages }: Pick<RunInput, 'messages'>): Tool {
  const depth = z.number().min(0).catch(0).parse(messages[0]?.metadata?.delegationDepth);
  return defineTool({
    name: `ask_${peer.name}`,
    description: `Asks the agent "${peer.name}". ${peer.description}`,
    input: z.object({ request: z.string().describe('Complete in itself: the agent sees nothing else.') }),
    call({ request }, { signal }) {
      if (depth >= MAX_DELEGATIONS)
        throw new Error(`This task was passed on ${depth} times. Answer it yourself.`);
      return peer.ask(request, { delegationDepth: depth + 1 }, signal);
    },
  });
}
