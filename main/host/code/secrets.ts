// A project's environment variables. The values are in the vault, and the agent's record lists the names.
import { KeyedLock } from '../../base/keyed-lock.ts';
import type { HostedAgent } from '../hosted-agent.ts';

const edits = new KeyedLock();

const entryName = (agent: HostedAgent, name: string): string => `variable:${agent.id}:${name}`;

export function secretNames(agent: HostedAgent): string[] {
  return agent.record.code?.secrets ?? [];
}

export async function readSecrets(agent: HostedAgent): Promise<Record<string, string>> {
  const entries = secretNames(agent).map(
    async (name) => [name, (await agent.host.vault.get(entryName(agent, name))) ?? ''] as const,
  );
  return Object.fromEntries(await Promise.all(entries));
}

/** Without a value, deletes it. */
export function writeSecret(agent: HostedAgent, name: string, value?: string): Promise<void> {
  return edits.run(agent.id, async () => {
    const { vault } = agent.host;
    const entry = entryName(agent, name);
    await (value === undefined ? vault.delete(entry) : vault.set(entry, value));
    const others = secretNames(agent).filter((other) => other !== name);
    const secrets = value === undefined ? others : [...others, name].sort();
    await agent.save({ code: { ...agent.record.code, secrets } });
  });
}
