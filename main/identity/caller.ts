import { z } from 'zod';
import { DID_PATTERN } from './did.ts';
import { publicKeyObject } from './keys.ts';

export const SCOPES = ['agent:read', 'agent:write'] as const;
export type Scope = (typeof SCOPES)[number];

export function scopesIn(spaceSeparated: string): Scope[] {
  const words = spaceSeparated.split(' ');
  return SCOPES.filter((scope) => words.includes(scope));
}

export const permissionsSchema = z.object({
  scopes: z.array(z.enum(SCOPES)).min(1, 'Give the caller at least one scope.'),
  /** Null means every agent, present and future. */
  agentIds: z.array(z.string()).min(1, 'Choose at least one agent, or all of them.').nullable(),
  /** Null means no limit. */
  requestsPerMinute: z.int().positive().nullable(),
});
export type Permissions = z.infer<typeof permissionsSchema>;

export const ALL_PERMISSIONS: Permissions = { scopes: [...SCOPES], agentIds: null, requestsPerMinute: null };

const newCallerSchema = permissionsSchema.partial().extend({
  name: z
    .string()
    .trim()
    .regex(/^\P{Cc}{1,100}$/u, "A caller's name is one line of 1 to 100 characters."),
});

export const signingCallerSchema = newCallerSchema.extend({
  publicKey: z
    .string()
    .trim()
    .refine(publicKeyObject, 'That is not an Ed25519 public key. Give its 32 bytes in base58.'),
  /** For a caller that already has one. */
  did: z
    .string()
    .trim()
    .regex(DID_PATTERN, 'That is not a DID. It looks like did:bindu:author:name:id.')
    .optional(),
});

export const tokenDaysSchema = z.int().min(1).max(3650).default(90);
export const bearerCallerSchema = newCallerSchema.extend({ days: tokenDaysSchema });

/** Whom a token was issued to. A client whose id is a DID must also sign. */
export interface Client extends Permissions {
  id: string;
  name: string;
  publicKey: string | null;
}

export function mustSign(client: Pick<Client, 'id'>): boolean {
  return client.id.startsWith('did:');
}

export function mayCall({ agentIds }: Permissions, agentId: string): boolean {
  return agentIds?.includes(agentId) ?? true;
}

/** What a token allows. */
export interface Grant {
  client: Client;
  scopes: Scope[];
  expiresAt: number;
}
