// The JSON of A2A 0.3's protobuf messages, to and from that of its JSON-RPC.
// Python's client rejects any field that the messages lack, so the writers name each one.
import type { Metadata, Part } from '../../tasks/task.ts';
import { isRecord } from '../wire.ts';
import type { WireArtifact, WireEvent, WireMessage, WireStatus, WireTask } from '../wire.ts';
import { each, fromV1Message, toV1State } from './v1-json.ts';

function toProtoPart(part: Part): Metadata {
  const { metadata } = part;
  if (part.kind === 'text') return { text: part.text, metadata };
  if (part.kind === 'data') return { data: { data: part.data }, metadata };
  const { file } = part;
  const content = 'bytes' in file ? { fileWithBytes: file.bytes } : { fileWithUri: file.uri };
  return { file: { ...content, name: file.name, mimeType: file.mimeType }, metadata };
}

function toProtoMessage(message: WireMessage): Metadata {
  const { messageId, contextId, taskId, role, parts, metadata, extensions } = message;
  const content = parts.map(toProtoPart);
  return { messageId, contextId, taskId, role: `ROLE_${role.toUpperCase()}`, content, metadata, extensions };
}

function toProtoArtifact({ artifactId, name, parts, metadata }: WireArtifact): Metadata {
  return { artifactId, name, parts: parts.map(toProtoPart), metadata };
}

function toProtoStatus({ state, message, timestamp }: WireStatus): Metadata {
  return {
    state: state === 'canceled' ? 'TASK_STATE_CANCELLED' : toV1State(state),
    message: message && toProtoMessage(message),
    timestamp,
  };
}

export function toProtoTask({ id, contextId, status, history, artifacts, metadata }: WireTask): Metadata {
  return {
    id,
    contextId,
    status: toProtoStatus(status),
    history: history?.map(toProtoMessage),
    artifacts: artifacts?.map(toProtoArtifact),
    metadata,
  };
}

export function toProtoEvent(event: WireEvent): Metadata {
  if (event.kind === 'task') return { task: toProtoTask(event) };
  const { kind, ...update } = event;
  return 'status' in update
    ? { statusUpdate: { ...update, status: toProtoStatus(update.status) } }
    : { artifactUpdate: { ...update, artifact: toProtoArtifact(update.artifact) } };
}

// The readers only respell. Protobuf writes an unset string as "" and an unset number as 0, if at all.

function fromProtoPart(part: unknown): unknown {
  if (!isRecord(part)) return part;
  const { text, data, file, metadata } = part;
  if (data !== undefined) return { kind: 'data', data: isRecord(data) ? data.data : data, metadata };
  if (!isRecord(file)) return { kind: 'text', text, metadata };
  const { fileWithBytes: bytes, fileWithUri: uri, name, mimeType } = file;
  return {
    kind: 'file',
    file: { bytes, uri, name: name || undefined, mimeType: mimeType || undefined },
    metadata,
  };
}

export function fromProtoWebhook(config: unknown, defaultId?: unknown): unknown {
  if (!isRecord(config)) return config;
  const { id, authentication } = config;
  return {
    ...config,
    id: id || defaultId || undefined,
    authentication: isRecord(authentication) ? { schemes: [], ...authentication } : authentication,
  };
}

function fromProtoConfiguration(configuration: unknown): unknown {
  if (!isRecord(configuration)) return configuration;
  // Clients leave out a false `blocking`, so a configuration without it asks not to wait.
  const { blocking = false, historyLength, pushNotification } = configuration;
  return {
    blocking,
    historyLength: historyLength || undefined,
    pushNotificationConfig: fromProtoWebhook(pushNotification),
  };
}

export function fromProtoSending({ request, message = request, configuration }: Metadata): Metadata {
  return {
    message: isRecord(message)
      ? { ...(fromV1Message(message) as Metadata), parts: each(message.content, fromProtoPart) }
      : message,
    configuration: fromProtoConfiguration(configuration),
  };
}
