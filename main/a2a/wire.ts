// A2A 0.3's JSON is the form that every dialect is translated to and from.
import { z } from 'zod';
import type { Message, Metadata, Part, Task, TaskState } from '../tasks/task.ts';

export interface WireMessage extends Message {
  kind: 'message';
  taskId?: string;
  contextId?: string;
}

export interface WireArtifact {
  artifactId: string;
  name?: string;
  parts: Part[];
  metadata?: Metadata;
}

export interface WireStatus {
  state: TaskState | 'unknown';
  message?: WireMessage;
  timestamp?: string;
}

export interface WireTask {
  kind: 'task';
  id: string;
  contextId: string;
  status: WireStatus;
  history?: WireMessage[];
  artifacts?: WireArtifact[];
  metadata?: Metadata;
}

export interface StatusUpdate {
  kind: 'status-update';
  taskId: string;
  contextId: string;
  status: WireStatus;
  final: boolean;
}

export interface ArtifactUpdate {
  kind: 'artifact-update';
  taskId: string;
  contextId: string;
  artifact: WireArtifact;
  /** False replaces whatever was sent under this `artifactId`. */
  append: boolean;
  lastChunk: boolean;
}

export type WireUpdate = StatusUpdate | ArtifactUpdate;
export type WireEvent = WireTask | WireUpdate;

/** Ids become database keys and log text, so they are short and printable. */
export const idSchema = z
  .string()
  .min(1)
  .max(256)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'Must not hold control characters');

export const metadataSchema = z.custom<Metadata>(isRecord, 'Expected an object');
export const historyLengthSchema = z.int().nonnegative().optional();

const base64Schema = z.string().refine((text) => !/[^\w+/=\r\n-]/.test(text), 'Expected base64');
const fileNames = { name: z.string().optional(), mimeType: z.string().optional() };
const metadata = metadataSchema.optional();

export const partSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('text'), text: z.string(), metadata }),
  z.object({ kind: z.literal('data'), data: metadataSchema, metadata }),
  z.object({
    kind: z.literal('file'),
    file: z.union(
      [z.object({ ...fileNames, bytes: base64Schema }), z.object({ ...fileNames, uri: z.url() })],
      {
        error: 'Expected either base64 `bytes` or a `uri`',
      },
    ),
    metadata,
  }),
]);

export const incomingMessageSchema = z.object({
  messageId: idSchema,
  taskId: idSchema.optional(),
  contextId: idSchema.optional(),
  role: z.literal('user'),
  // Counted before they are read, and each may later be signed.
  parts: z.array(z.unknown()).min(1).max(1000).pipe(z.array(partSchema)),
  referenceTaskIds: z.array(idSchema).max(100).optional(),
  extensions: z.array(z.string()).optional(),
  metadata,
});

const headerTextSchema = z
  .string()
  .max(4096)
  .regex(/^[\x20-\x7e]*$/, 'Must be printable ASCII');

export const webhookSchema = z.object({
  id: idSchema.optional(),
  url: z
    .url({ protocol: /^https?$/ })
    .max(4096)
    .refine(
      (url) => !URL.parse(url)?.username && !URL.parse(url)?.password,
      'Put credentials in `authentication`',
    ),
  token: headerTextSchema.optional(),
  authentication: z
    .object({ schemes: z.array(headerTextSchema).max(10), credentials: headerTextSchema.optional() })
    .optional(),
});

export type Webhook = z.infer<typeof webhookSchema> & { id: string };

export function isRecord(value: unknown): value is Metadata {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function toWireMessage(message: Message, task: Pick<Task, 'id' | 'contextId'>): WireMessage {
  return { kind: 'message', ...message, taskId: task.id, contextId: task.contextId };
}

/** `historyLength` keeps only that many of the latest messages. */
export function toWireTask(task: Task, historyLength?: number): WireTask {
  const history = historyLength === undefined ? task.history : task.history.slice(-historyLength);
  return {
    kind: 'task',
    id: task.id,
    contextId: task.contextId,
    status: {
      state: task.state,
      message: task.statusMessage && toWireMessage(task.statusMessage, task),
      timestamp: new Date(task.updatedAt).toISOString(),
    },
    history: historyLength === 0 ? undefined : history.map((message) => toWireMessage(message, task)),
    artifacts: task.artifacts.length > 0 ? task.artifacts : undefined,
    metadata: Object.keys(task.metadata).length > 0 ? task.metadata : undefined,
  };
}
