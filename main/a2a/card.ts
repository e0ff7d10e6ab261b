import { TOKEN_PATH } from '../identity/token-endpoint.ts';
import type { Metadata } from '../tasks/task.ts';
import { RESULT_SIGNATURE_EXTENSION } from './result-signature.ts';
import type { CardExtension, ServedAgent, ServedSkill } from './served-agent.ts';

/** Its `params` hold the whole definition of each skill. Only the extended card lists it. */
const DEFINITIONS_EXTENSION = 'urn:skep:skill-definitions:1';
const DEFAULT_MODES = ['text/plain', 'application/json'];
const SCOPES = { 'agent:read': 'Read your own tasks', 'agent:write': 'Send and cancel tasks' };
const SIGNED =
  'For a caller with a DID. Each request also carries X-DID, X-DID-Timestamp and X-DID-Signature.';
const PLAIN = "A token that the agent's owner issued for a client that cannot sign.";

export const NO_EXTENDED_CARD = 'An open agent has no extended card. Read its public one.';

interface CardOptions {
  extended?: boolean;
}

/** It is for authenticated callers, and an open agent has none. */
export function hasExtendedCard(agent: ServedAgent): boolean {
  return agent.settings.auth === 'signed';
}

export function documentationPath(skill: ServedSkill): string {
  return `/agent/skills/${encodeURIComponent(skill.id)}/documentation`;
}

function extensionsOf(agent: ServedAgent, { extended }: CardOptions): CardExtension[] {
  const { did, publicKey } = agent.identity;
  const [, , author, name, id] = did.split(':');
  const definitions = (): Metadata =>
    Object.fromEntries(agent.skills.map((skill) => [skill.id, skill.fields ?? {}]));
  return [
    // Bindu's clients find the DID here, as the URI of the first extension.
    { uri: did, description: "The agent's DID.", params: { author, agent_name: name, agent_id: id } },
    {
      uri: RESULT_SIGNATURE_EXTENSION,
      description: 'Each result is signed whole, with its task.',
      params: { publicKey },
    },
    ...agent.plugins.flatMap((plugin) => plugin.cardExtensions?.() ?? []),
    ...(extended
      ? [{ uri: DEFINITIONS_EXTENSION, description: 'Skill definitions, by id.', params: definitions() }]
      : []),
  ].map((extension) => ({ required: false, ...extension }));
}

function modesOf(skills: ServedSkill[], field: 'inputModes' | 'outputModes'): string[] {
  const modes = new Set(skills.flatMap((skill) => skill[field] ?? []));
  return modes.size > 0 ? [...modes] : DEFAULT_MODES;
}

/** The part of a card that the skills decide. */
export function skillCardFields(
  agent: Pick<ServedAgent, 'name' | 'description' | 'version' | 'skills'>,
): Metadata & { skills: Metadata[] } {
  const { skills } = agent;
  return {
    name: agent.name,
    description: agent.description ?? skills[0]?.description ?? agent.name,
    version: agent.version ?? skills[0]?.version ?? '1.0.0',
    defaultInputModes: modesOf(skills, 'inputModes'),
    defaultOutputModes: modesOf(skills, 'outputModes'),
    skills: skills.map(({ id, name, description, tags = [], examples, inputModes, outputModes }) => ({
      id,
      name,
      description,
      tags,
      examples,
      inputModes,
      outputModes,
    })),
  };
}

function commonFields(agent: ServedAgent, baseUrl: string, options: CardOptions): Metadata {
  return {
    ...skillCardFields(agent),
    supportedInterfaces: [
      { url: `${baseUrl}/`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
      { url: baseUrl, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' },
      { url: `${baseUrl}/`, protocolBinding: 'JSONRPC', protocolVersion: '0.3' },
      { url: baseUrl, protocolBinding: 'HTTP+JSON', protocolVersion: '0.3' },
    ],
    capabilities: {
      streaming: agent.settings.streaming,
      pushNotifications: agent.settings.pushNotifications,
      extendedAgentCard: hasExtendedCard(agent),
      extensions: extensionsOf(agent, options),
    },
  };
}

function flowsOf(baseUrl: string): Metadata {
  return { clientCredentials: { tokenUrl: baseUrl + TOKEN_PATH, scopes: SCOPES } };
}

export function v1SecuritySchemes(baseUrl: string): Record<string, Metadata> {
  return {
    did: { oauth2SecurityScheme: { description: SIGNED, flows: flowsOf(baseUrl) } },
    bearer: { httpAuthSecurityScheme: { description: PLAIN, scheme: 'bearer' } },
  };
}

export function v1Card(agent: ServedAgent, baseUrl: string, options: CardOptions = {}): Metadata {
  return {
    ...commonFields(agent, baseUrl, options),

    ...(agent.settings.auth === 'signed' && {
      securitySchemes: v1SecuritySchemes(baseUrl),
      securityRequirements: [
        { schemes: { did: { list: Object.keys(SCOPES) } } },
        { schemes: { bearer: { list: [] } } },
      ],
    }),
  };
}

/** The 0.3 card. It also lists the 1.0 interfaces, for clients that name no version when they ask. */
export function legacyCard(agent: ServedAgent, baseUrl: string, options: CardOptions = {}): Metadata {
  // Some clients add /v1/card to this as text. Only a proxy's subpath needs a closing slash.
  const url = URL.parse(baseUrl)?.pathname === '/' ? baseUrl : `${baseUrl}/`;
  return {
    ...commonFields(agent, baseUrl, options),
    protocolVersion: '0.3.0',
    url,
    preferredTransport: 'JSONRPC',
    additionalInterfaces: [
      { url, transport: 'JSONRPC' },
      { url: baseUrl, transport: 'HTTP+JSON' },
    ],
    supportsAuthenticatedExtendedCard: hasExtendedCard(agent),
    ...(agent.settings.auth === 'signed' && {
      securitySchemes: {
        did: { type: 'oauth2', description: SIGNED, flows: flowsOf(baseUrl) },
        bearer: { type: 'http', description: PLAIN, scheme: 'bearer' },
      },
      security: [{ did: Object.keys(SCOPES) }, { bearer: [] }],
    }),
  };
}

/** The 0.3 card with the fields that Bindu's clients read. */
export function binduCard(agent: ServedAgent, baseUrl: string): Metadata {
  const { skills } = skillCardFields(agent);
  return {
    ...legacyCard(agent, baseUrl),
    id: agent.identity.did.split(':').at(-1),
    kind: 'agent',
    skills: agent.skills.map((skill, index) => ({
      ...skills[index],
      documentationPath: documentationPath(skill),
    })),
  };
}
