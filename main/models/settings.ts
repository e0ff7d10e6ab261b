import { z } from 'zod';

export const modelRefSchema = z.object({ providerId: z.string(), model: z.string().trim().min(1).max(200) });
export type ModelRef = z.infer<typeof modelRefSchema>;

const modelChoiceSchema = z.union([z.enum(['default', 'none']), modelRefSchema]);

/** An agent's model, and the tools that its owner has granted. */
export const modelSettingsSchema = z.object({
  choice: modelChoiceSchema.default('default'),
  /** Null leaves it to the provider. */
  temperature: z.number().min(0).max(2).nullable().default(null),
  maxToolRounds: z.number().int().min(1).max(50).default(8),
  /** Ids of the host's MCP servers. */
  mcpServers: z.array(z.string()).default([]),
  /** Ids of local and remote agents. */
  peers: z.array(z.string()).default([]),
  /** The skills whose scripts may run, by folder: any skill can claim another's id. */
  scriptFolders: z.array(z.string()).default([]),
});
export type ModelSettings = z.infer<typeof modelSettingsSchema>;
