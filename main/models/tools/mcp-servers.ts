import { randomUUID } from 'node:crypto';
import type { CallToolResult, Client } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { SkepError, messageOf } from '../../base/errors.ts';
import { VERSION } from '../../base/package-path.ts';
import type { Vault } from '../../identity/vault.ts';
import type { Database } from '../../storage/database.ts';
import { type ListSetting, listSetting } from '../../storage/list-setting.ts';
import { reasonOf, rootCause } from '../failure.ts';
import type { Tool } from './tool.ts';

/** `npx` and `uvx` download a server the first time that it runs. */
const CONNECT_TIMEOUT_MS = 120_000;
const CALL_TIMEOUT_MS = 300_000;

const serverSchema = z.object({
  name: z.string().trim().min(1).max(40),
  address: z.discriminatedUnion('transport', [
    z.object({ transport: z.literal('stdio'), command: z.string().trim().min(1), args: z.array(z.string()) }),
    z.object({ transport: z.literal('http'), url: z.url({ protocol: /^https?$/ }) }),
  ]),
});

/** Environment variables for a program, and headers for an address. */
const secretsSchema = z.record(z.string().min(1), z.string());
type Secrets = z.infer<typeof secretsSchema>;

export const newMcpServerSchema = serverSchema.extend({ secrets: secretsSchema.default({}) });

const storedSchema = serverSchema.extend({ id: z.string(), secretNames: z.array(z.string()) });
export type McpServer = z.infer<typeof storedSchema>;

interface Connection {
  client: Promise<Client>;
  stop: AbortController;
}

/** The owner's MCP servers. Each is connected on first use, and shared by the agents that it is attached to. */
export class McpServers {
  readonly #stored: ListSetting<McpServer>;
  readonly #vault: Vault;
  readonly #connections = new Map<string, Connection>();

  constructor(database: Database, vault: Vault) {
    this.#stored = listSetting(database, 'models.mcpServers', storedSchema);
    this.#vault = vault;
  }

  list(): Promise<McpServer[]> {
    return this.#stored.get();
  }

  /** Saves only a server that answers. */
  async add({ secrets, ...definition }: z.infer<typeof newMcpServerSchema>): Promise<McpServer> {
    const server = { ...definition, id: randomUUID(), secretNames: Object.keys(secrets) };
    await this.#connect(server, secrets);
    try {
      if (server.secretNames.length > 0) await this.#vault.set(secretsName(server), JSON.stringify(secrets));
      await this.#stored.put(server);
      return server;
    } catch (error) {
      await this.#disconnect(server.id);
      throw error;
    }
  }

  async remove(id: string): Promise<void> {
    const server = await this.#find(id);
    if (server?.secretNames.length) await this.#vault.delete(secretsName(server));
    await this.#stored.remove(id);
    await this.#disconnect(id);
  }

  /** A server that the owner has removed gives no tools. One that does not answer is an error. */
  async tools(id: string): Promise<Tool[]> {
    const server = await this.#find(id);
    if (!server) return [];
    const stored = server.secretNames.length > 0 ? await this.#vault.get(secretsName(server)) : undefined;
    const secrets = secretsSchema.parse(JSON.parse(stored ?? '{}'));
    const list = async (): ReturnType<Client['listTools']> =>
      (await this.#connect(server, secrets)).listTools();

    const wasConnected = this.#connections.has(id);
    const { tools } = await list().catch(async (error: unknown) => {
      if (!wasConnected) throw error;
      // An HTTP server that has restarted no longer knows our session.
      await this.#disconnect(id);
      return list();
    });
    return tools.map(({ name, description = '', inputSchema }) => ({
      name: `${server.name}_${name}`,
      description,
      parameters: inputSchema,
      call: async (input, { signal }) => {
        const client = await this.#connect(server, secrets);
        const result = await client.callTool(
          { name, arguments: input },
          { signal, timeout: CALL_TIMEOUT_MS },
        );
        if (result.isError) throw new Error(reasonOf(resultText(result), Object.values(secrets)));
        return resultText(result);
      },
    }));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections.keys()].map((id) => this.#disconnect(id)));
  }

  async #find(id: string): Promise<McpServer | undefined> {
    return (await this.list()).find((server) => server.id === id);
  }

  #connect(server: McpServer, secrets: Secrets): Promise<Client> {
    const existing = this.#connections.get(server.id);
    if (existing) return existing.client;
    const forget = (): void => {
      if (this.#connections.get(server.id)?.stop === stop) this.#connections.delete(server.id);
    };
    const stop = new AbortController();
    const client = openClient(server, secrets, stop.signal);
    this.#connections.set(server.id, { client, stop });
    client.then((opened) => (opened.onclose = forget), forget);
    return client;
  }

  async #disconnect(id: string): Promise<void> {
    const connection = this.#connections.get(id);
    this.#connections.delete(id);
    connection?.stop.abort();
    const client = await connection?.client.catch(() => undefined);
    await client?.close();
  }
}

const secretsName = ({ id }: McpServer): string => `mcp-secrets/${id}`;

async function openClient(
  { name, address }: McpServer,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<Client> {
  const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
  const { GuardedStdioTransport } = await import('./mcp-stdio.ts');
  const transport =
    address.transport === 'stdio'
      ? new GuardedStdioTransport({ ...address, env: secrets, signal })
      : new StreamableHTTPClientTransport(new URL(address.url), { requestInit: { headers: secrets } });
  const client = new Client({ name: 'skep', version: VERSION });
  try {
    await client.connect(transport, { signal, timeout: CONNECT_TIMEOUT_MS });
    return client;
  } catch (error) {
    await transport.close();
    const stderr = transport instanceof GuardedStdioTransport ? transport.lastLines().slice(-3) : [];
    const reason = reasonOf([messageOf(rootCause(error)), ...stderr].join(' '), Object.values(secrets));
    throw new SkepError(
      'mcp-unavailable',
      `The MCP server ${name} did not answer: ${reason}. Check its set-up, or switch it off.`,
    );
  }
}

function resultText({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent !== undefined) return JSON.stringify(structuredContent);
  const texts = content.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return block.uri;
    if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
    return `[${block.type} content, which cannot be shown]`;
  });
  return texts.join('\n');
}
