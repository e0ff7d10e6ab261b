import { z } from 'zod';
import type { AgentClient, Outgoing } from '../../a2a/client/agent-client.ts';
import { hasSettled } from '../../a2a/client/replies.ts';
import { messageText } from '../../documents/message-text.ts';
import type { RunInput } from '../../tasks/runner.ts';
import { type Part, textOf } from '../../tasks/task.ts';
import { type Tool, defineTool } from './tool.ts';

/** Agents that list each other would otherwise hand a task round for ever. */
const MAX_DELEGATIONS = 3;
const DESCRIPTION_CHARS = 1000;
const SEND_TIMEOUT_MS = 60_000;

export interface Peer {
  name: string;
  description: string;
  connect(): Promise<AgentClient>;
}

export function peerTool(peer: Peer, { messages }: Pick<RunInput, 'messages'>): Tool {
  const depth = z.number().min(0).catch(0).parse(messages[0]?.metadata?.delegationDepth);
  return defineTool({
    name: `ask_${peer.name}`,
    description: `Asks the agent "${peer.name}". ${peer.description}`
      .slice(0, DESCRIPTION_CHARS)
      .toWellFormed(),
    input: z.object({ request: z.string().describe('Complete in itself: the agent sees nothing else.') }),
    async call({ request }, { signal }) {
      if (depth >= MAX_DELEGATIONS)
        throw new Error(`This task was passed on ${depth} times. Answer it yourself.`);
      const parts: Part[] = [{ kind: 'text', text: request }];
      return delegate(await peer.connect(), { parts, metadata: { delegationDepth: depth + 1 } }, signal);
    },
  });
}

async function delegate(client: AgentClient, outgoing: Outgoing, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  // Sending is not interrupted: without the task's id there would be nothing to cancel.
  let task = await client.send(outgoing, AbortSignal.timeout(SEND_TIMEOUT_MS));
  try {
    for await (const latest of client.follow(task, signal)) task = latest;
  } finally {
    // Nobody else will wait for this task or answer its question.
    if (!hasSettled(task) || task.status.state.endsWith('-required'))
      await client.cancel(task.id).catch(() => undefined);
  }
  const { state, message } = task.status;
  if (state !== 'completed') throw new Error(`The agent's task is ${state}. ${textOf(message?.parts ?? [])}`);
  if (client.verify(task) === 'failed')
    throw new Error('The answer failed its signature check, so it was not used.');
  const parts = task.artifacts?.length
    ? task.artifacts.flatMap((artifact) => artifact.parts)
    : (message?.parts ?? []);
  return textOf(parts) || messageText(parts, signal);
}
