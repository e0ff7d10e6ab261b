import type { HostedAgent } from '../../main/host/hosted-agent.ts';

function submitTask(agent: HostedAgent, text: string, callerId = 'anonymous') {
  const parts = [{ kind: 'text' as const, text }];
  return agent.engine.submit({ callerId, message: { messageId: crypto.randomUUID(), role: 'user', parts } });
}

export async function finishedTask(agent: HostedAgent, text: string) {
  return agent.engine.settled(await submitTask(agent, text));
}
