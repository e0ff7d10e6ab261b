// The public routes: what an agent says about itself.
import { hash } from 'node:crypto';
import { SkepError } from '../base/errors.ts';
import { VERSION } from '../base/package-path.ts';
import { didDocument } from '../identity/did.ts';
import type { Metadata } from '../tasks/task.ts';
import { binduCard, documentationPath, legacyCard, v1Card } from './card.ts';
import { namedVersion } from './dialects/version.ts';
import type { Reply } from './http.ts';
import { parseJson } from './json.ts';
import type { Route, RouteRequest, ServedAgent, ServedSkill } from './served-agent.ts';
import { isRecord } from './wire.ts';

const CARD_PATH = '/.well-known/agent-card.json';
const DEFINITION_TYPES = {
  yaml: 'application/yaml; charset=utf-8',
  markdown: 'text/markdown; charset=utf-8',
};

/** A card follows the agent's skills and settings, so a cached one is checked before each use. */
function cardReply({ request }: RouteRequest, card: Metadata): Reply {
  const body = JSON.stringify(card);
  const etag = `"${hash('sha256', body, 'base64url')}"`;
  const headers = { etag, 'cache-control': 'max-age=0, must-revalidate', vary: 'A2A-Version, Origin' };
  return request.headers['if-none-match'] === etag ? { status: 304, headers } : { headers, body };
}

function summaryOf(skill: ServedSkill): Metadata {
  const { id, name, description, version, tags = [], examples } = skill;
  const modes = { input_modes: skill.inputModes, output_modes: skill.outputModes };
  return {
    id,
    name,
    description,
    version,
    tags,
    ...modes,
    examples,
    documentation_path: skill.definition && documentationPath(skill),
  };
}

export function discoveryRoutes(agent: ServedAgent): Route[] {
  const startedAt = performance.now();
  const get = (path: Route['path'], handle: Route['handle']): Route => ({ method: 'GET', path, handle });

  function skillNamed(name: string | undefined): ServedSkill {
    const skill =
      agent.skills.find((each) => each.id === name) ?? agent.skills.find((each) => each.name === name);
    if (skill) return skill;
    throw new SkepError('skill-not-found', 'This agent has no such skill. /agent/skills lists those it has.');
  }

  function resolve(did: unknown): Reply {
    if (typeof did !== 'string' || did === '')
      throw new SkepError('invalid-params', 'No DID was given. Send it as "did".');
    if (did === agent.identity.did) return { body: didDocument(agent.identity, agent.createdAt) };
    throw new SkepError('did-not-found', `This agent resolves only its own DID, ${agent.identity.did}.`);
  }

  return [
    get('/', () => ({ status: 302, headers: { location: CARD_PATH.slice(1) } })),
    get(CARD_PATH, (route) => {
      const wantsV1 = namedVersion(route.request).startsWith('1');
      return cardReply(route, (wantsV1 ? v1Card : legacyCard)(agent, route.baseUrl));
    }),
    get('/.well-known/agent.json', (route) => cardReply(route, binduCard(agent, route.baseUrl))),
    get('/health', async () => {
      await agent.otherHosts?.assertReady();
      return {
        body: {
          version: VERSION,
          health: 'healthy',
          status: 'ok',
          ready: true,
          uptime_seconds: Math.round(performance.now() - startedAt) / 1000,
          application: { penguin_id: agent.id, agent_did: agent.identity.did },
          tasks: agent.engine.load,
        },
      };
    }),
    get('/did/resolve', ({ query }) => resolve(query.get('did'))),
    {
      method: 'POST',
      path: '/did/resolve',
      handle({ body }) {
        const sent = parseJson(body);
        return resolve(isRecord(sent) && sent.did);
      },
    },
    get('/agent/skills', () => ({
      body: { skills: agent.skills.map(summaryOf), total: agent.skills.length },
    })),
    get(/^\/agent\/skills\/([^/]+)$/, ({ captures: [name] }) => {
      const skill = skillNamed(name);
      return {
        body: { ...skill.fields, ...summaryOf(skill), has_documentation: skill.definition !== undefined },
      };
    }),
    get(/^\/agent\/skills\/([^/]+)\/documentation$/, ({ captures: [name] }) => {
      const { definition } = skillNamed(name);
      if (!definition) throw new SkepError('skill-not-found', 'This skill has no documentation.');
      const headers = {
        'content-type': DEFINITION_TYPES[definition.format],
        'x-content-type-options': 'nosniff',
      };
      return { headers, body: definition.text };
    }),
  ];
}
