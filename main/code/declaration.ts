import { isIP } from 'node:net';
import { z } from 'zod';
import { SkepError, messageOf } from '../base/errors.ts';
import type { Services } from '../bindu/contract.ts';
import { executionCostSchema, type Price } from '../payments/settings.ts';
import type { Skill } from '../skills/skill.ts';
import { declaredSkill } from './declared-skill.ts';

export type RegisterRequest = Services['BinduService']['RegisterAgent']['request'];

const LOOPBACK_NAMES = ['localhost', '127.0.0.1'];
/** The host sends tasks there, so it must be on this computer. */
const LOCAL_CALLBACK = /^((skep|unix):.+|(localhost|127\.0\.0\.1|\[::1\]):\d+)$/;

const name = z.string().trim().min(1).max(100);

const configSchema = z.object({
  author: name,
  name,
  description: z.string().trim().optional(),
  version: z.string().optional(),
  deployment: z
    .object({
      url: z.url({ protocol: /^https?$/ }).optional(),
      cors_origins: z.array(z.string()).optional(),
    })
    .default({}),
  capabilities: z
    .object({ streaming: z.boolean().optional(), push_notifications: z.boolean().optional() })
    .default({}),
  execution_cost: executionCostSchema.optional(),
  auth: z.object({ enabled: z.boolean() }).optional(),
});

/** What a program says about its agent when it registers. */
export interface Declaration {
  author: string;
  name: string;
  description?: string;
  version?: string;
  skills: Skill[];
  /** Agent settings, by their own names. */
  settings: Record<string, unknown> & { prices?: Price[] };
  /** Holds only for as long as this program runs. */
  auth?: 'signed' | 'open';
  callbackAddress: string;
}

function refusal(cause: string): SkepError {
  return new SkepError('bad-config', `${cause}. Correct the agent's configuration.`);
}

function parseConfig(json: string): z.infer<typeof configSchema> {
  try {
    return configSchema.parse(JSON.parse(json));
  } catch (error) {
    throw refusal(messageOf(error));
  }
}

/** An IP address is where the agent listens. A name is a proxy in front of it, so it stays on loopback. */
function addressSettings(address: string): Record<string, unknown> {
  const { hostname, port } = new URL(address);
  const host = hostname.replace(/^\[|\]$/g, '');
  const place = isIP(host) ? { host } : { publicUrl: address };
  return { port: port ? Number(port) : undefined, ...(!LOOPBACK_NAMES.includes(host) && place) };
}

export function readDeclaration({ configJson, skills, grpcCallbackAddress }: RegisterRequest): Declaration {
  const { author, name, description, version, deployment, capabilities, auth, execution_cost } =
    parseConfig(configJson);
  if (!LOCAL_CALLBACK.test(grpcCallbackAddress))
    throw refusal(`The callback address "${grpcCallbackAddress}" is not on this computer`);
  return {
    author,
    name,
    description,
    version,
    // A card lists at least one skill, and bids are made on skills.
    skills: (skills.length > 0 ? skills : [{ name, description: description || name }]).map(declaredSkill),
    settings: {
      ...(deployment.url && addressSettings(deployment.url)),
      corsOrigins: deployment.cors_origins,
      streaming: capabilities.streaming,
      pushNotifications: capabilities.push_notifications,
      prices: execution_cost,
    },
    auth: auth && (auth.enabled ? 'signed' : 'open'),
    callbackAddress: grpcCallbackAddress,
  };
}
