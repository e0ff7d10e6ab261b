import { createPublicKey, randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SkepError } from '../base/errors.ts';
import type { Skill } from '../skills/skill.ts';
import type { Capabilities, SkillDefinition } from './contract.ts';
import type { GrpcClient } from './grpc.ts';

/** The agent, as its core must know it. */
export interface CoreAgent {
  did: string;
  /** The private key as encrypted PKCS#8 PEM. */
  exportKey(passphrase: string): string | Promise<string>;
  /** The first describes the agent. */
  skills: [Skill, ...Skill[]];
}

export interface Registration {
  agent: CoreAgent;
  url: string;
  /** The core's working folder. */
  folder: string;
  callbackAddress: string;
}

export function capabilitiesOf(skills: CoreAgent['skills']): Capabilities {
  const [{ name, description, version }] = skills;
  return { name, description, version, supportsStreaming: true, skills: skills.map(definitionOf) };
}

function definitionOf(skill: Skill): SkillDefinition {
  const { name, description, version, inputModes, outputModes, author = '' } = skill;
  // The core never parses a skill, and bids on its name and tags alone.
  const tags = [...new Set([...skill.tags, ...skill.assessment.keywords])];
  const { text: rawContent, format } = skill.definition;
  return { name, description, version, tags, inputModes, outputModes, author, rawContent, format };
}

/** Registers the agent under its own DID and key, once the core listens. Resolves to the core's id for it. */
export async function register(
  core: GrpcClient<'BinduService'>,
  { agent, url, folder, callbackAddress }: Registration,
  signal: AbortSignal,
): Promise<string> {
  // The core builds the DID from these three, and leaves them as they are when they come from a DID.
  const [, , author = '', name = '', id = ''] = agent.did.split(':');
  const { description, version, skills } = capabilitiesOf(agent.skills);
  const passphrase = randomUUID();
  const config = {
    author,
    name,
    id,
    description,
    version,
    deployment: { url, expose: false },
    capabilities: { streaming: true, push_notifications: false },
    key_password: passphrase,
    recreate_keys: false,
    telemetry: false,
    enable_system_message: false,
    enable_context_based_history: true,
  };

  const keyFolder = join(folder, '.bindu', 'agents', name, '.bindu');
  try {
    await writeKeys(keyFolder, await agent.exportKey(passphrase), passphrase);
    const reply = await core.RegisterAgent(
      { configJson: JSON.stringify(config), skills, grpcCallbackAddress: callbackAddress },
      { signal, waitForReady: true },
    );
    if (reply.success && reply.did === agent.did) return reply.agentId;
    const cause = reply.success ? `It would rename it to ${reply.did}` : reply.error;
    throw new SkepError(
      'core-refused',
      `The Python core refused the agent. ${cause}. Use the built-in core.`,
    );
  } finally {
    // The core keeps the key in memory from here on.
    await rm(keyFolder, { recursive: true, force: true });
  }
}

/** With either file missing, the core would silently make a new pair. */
async function writeKeys(folder: string, privatePem: string, passphrase: string): Promise<void> {
  const key = { key: privatePem, passphrase };
  const publicPem = createPublicKey(key).export({ type: 'spki', format: 'pem' });
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'private.pem'), privatePem, { mode: 0o600 });
  await writeFile(join(folder, 'public.pem'), publicPem);
}
