// A2A 1.0's JSON, to and from that of 0.3.
import { TASK_STATES, isSettled, type Metadata, type Part } from '../../tasks/task.ts';
import { isRecord } from '../wire.ts';
import type { WireArtifact, WireEvent, WireMessage, WireStatus, WireTask } from '../wire.ts';

/** The official SDKs' mark on data that is no object, and so travels as `{value}` in 0.3. */
const WRAPPED = 'data_part_compat';

export function toV1State(state: WireStatus['state']): string {
  return `TASK_STATE_${state === 'unknown' ? 'UNSPECIFIED' : state.toUpperCase().replace('-', '_')}`;
}

function toV1Part(part: Part): Metadata {
  const { metadata } = part;
  if (part.kind === 'text') return { text: part.text, metadata };
  if (part.kind === 'data') {
    return {
      data: metadata?.[WRAPPED] === true && isWrapper(part.data) ? part.data.value : part.data,
      metadata,
    };
  }
  const { file } = part;
  const content = 'bytes' in file ? { raw: file.bytes } : { url: file.uri };
  return { ...content, filename: file.name, mediaType: file.mimeType, metadata };
}

function isWrapper(data: Metadata): boolean {
  return Object.keys(data).length === 1 && 'value' in data && !isRecord(data.value);
}

export function toV1Message({ kind, role, parts, ...rest }: WireMessage): Metadata {
  return { ...rest, role: `ROLE_${role.toUpperCase()}`, parts: parts.map(toV1Part) };
}

function toV1Artifact(artifact: WireArtifact): Metadata {
  return { ...artifact, parts: artifact.parts.map(toV1Part) };
}

function toV1Status({ state, message, timestamp }: WireStatus): Metadata {
  return { state: toV1State(state), message: message && toV1Message(message), timestamp };
}

export function toV1Task({ id, contextId, status, history, artifacts, metadata }: WireTask): Metadata {
  return {
    id,
    contextId,
    status: toV1Status(status),
    history: history?.map(toV1Message),
    artifacts: artifacts?.map(toV1Artifact),
    metadata,
  };
}

export function toV1Event(event: WireEvent): Metadata {
  if (event.kind === 'task') return { task: toV1Task(event) };
  const { taskId, contextId } = event;
  if (event.kind === 'status-update')
    return { statusUpdate: { taskId, contextId, status: toV1Status(event.status) } };
  const { artifact, append, lastChunk } = event;
  return { artifactUpdate: { taskId, contextId, artifact: toV1Artifact(artifact), append, lastChunk } };
}

// The readers only respell. What they return is still unchecked, and goes to a schema next.

export function each(list: unknown, read: (item: unknown) => unknown): unknown {
  return Array.isArray(list) ? list.map(read) : list;
}

function fromV1Part(part: unknown): unknown {
  if (!isRecord(part)) return part;
  const { text, raw, url, data, filename, mediaType, metadata } = part;
  if (text !== undefined) return { kind: 'text', text, metadata };
  if (isRecord(data)) return { kind: 'data', data, metadata };
  if (data !== undefined) {
    return {
      kind: 'data',
      data: { value: data },
      metadata: { ...(isRecord(metadata) && metadata), [WRAPPED]: true },
    };
  }
  return { kind: 'file', file: { bytes: raw, uri: url, name: filename, mimeType: mediaType }, metadata };
}

export function fromV1Message(message: unknown): unknown {
  if (!isRecord(message)) return message;
  const { role, parts, taskId, contextId } = message;
  return {
    ...message,
    kind: 'message',
    role: role === 'ROLE_USER' || role === 1 ? 'user' : 'agent',
    parts: each(parts, fromV1Part),
    taskId: taskId || undefined,
    contextId: contextId || undefined,
  };
}

function fromV1Artifact(artifact: unknown): unknown {
  return isRecord(artifact) ? { ...artifact, parts: each(artifact.parts, fromV1Part) } : artifact;
}

export function fromV1State(name: unknown): WireStatus['state'] {
  return TASK_STATES.find((state) => toV1State(state) === name) ?? 'unknown';
}

function fromV1Status(status: unknown): Metadata & Pick<WireStatus, 'state'> {
  const { state, message, timestamp } = isRecord(status) ? status : {};
  return { state: fromV1State(state), message: fromV1Message(message), timestamp };
}

export function fromV1Event(event: unknown): unknown {
  const { task, statusUpdate, artifactUpdate, message } = isRecord(event) ? event : {};
  if (isRecord(task)) {
    const history = each(task.history, fromV1Message);
    const artifacts = each(task.artifacts, fromV1Artifact);
    return { ...task, kind: 'task', status: fromV1Status(task.status), history, artifacts };
  }
  if (isRecord(statusUpdate)) {
    const status = fromV1Status(statusUpdate.status);
    return {
      ...statusUpdate,
      kind: 'status-update',
      status,
      final: status.state !== 'unknown' && isSettled(status.state),
    };
  }
  if (isRecord(artifactUpdate)) {
    return { ...artifactUpdate, kind: 'artifact-update', artifact: fromV1Artifact(artifactUpdate.artifact) };
  }
  return fromV1Message(message);
}
