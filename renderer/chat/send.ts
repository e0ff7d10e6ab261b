import { getUntypedClient } from '@trpc/client';
import type { Part } from '../../main/tasks/task.ts';
import { api } from '../api/client.ts';

export function sendToAgent({
  agentId,
  ...message
}: {
  agentId: string;
  parts: Part[];
  contextId?: string;
  taskId?: string;
}): Promise<unknown> {
  return getUntypedClient(api).mutation('remote.send', { target: { agentId }, ...message });
}
