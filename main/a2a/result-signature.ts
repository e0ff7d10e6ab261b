import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';
import type { Identity } from '../identity/identity.ts';
import { verifySignature } from '../identity/signing.ts';
import type { Part } from '../tasks/task.ts';
import type { WireArtifact, WireTask } from './wire.ts';

/** In a text part's metadata: a signature of that text alone, which is what Bindu's clients check. */
const TEXT_SIGNATURE = 'did.message.signature';
/** In an artifact's metadata: a signature of all its parts, its task and its signer. */
const RESULT_SIGNATURE = 'skep.result.signature';
/** A card that lists this extension promises `RESULT_SIGNATURE` on every result. */
export const RESULT_SIGNATURE_EXTENSION = 'urn:skep:result-signature:1';

export type Verdict = 'verified' | 'failed' | 'unsigned';

export interface Signer {
  did: string;
  /** Base58. An agent whose key was rotated has signed with several. */
  publicKeys: string[];
  /** Accept signed text that is bound to no task, which is all that a Bindu core gives. */
  textOnly?: boolean;
}

type TaskIds = Pick<WireTask, 'id' | 'contextId'>;

/** A part in a form that no dialect's spelling, defaults or base64 flavour can change. */
function signedPart(part: Part): unknown {
  const { [TEXT_SIGNATURE]: textSignature, ...metadata } = part.metadata ?? {};
  if (part.kind === 'text') return { text: part.text, metadata };
  if (part.kind === 'data') return { data: part.data, metadata };
  const { file } = part;
  const content =
    'bytes' in file ? { sha256: hash('sha256', Buffer.from(file.bytes, 'base64')) } : { uri: file.uri };
  return { file: { name: file.name ?? '', mimeType: file.mimeType ?? '', ...content }, metadata };
}

function signedBytes(did: string, task: TaskIds, { artifactId, parts }: WireArtifact): Buffer {
  const claim = { did, taskId: task.id, contextId: task.contextId, artifactId, parts: parts.map(signedPart) };
  // An agent also signs texts that callers choose. No UTF-8 text starts with 0xff, so none can pass for a claim.
  return Buffer.concat([Buffer.of(0xff), Buffer.from(stringify(claim))]);
}

export function signArtifact<Result extends WireArtifact>(
  identity: Identity,
  task: TaskIds,
  artifact: Result,
): Result {
  const parts = artifact.parts.map((part) =>
    part.kind === 'text'
      ? { ...part, metadata: { ...part.metadata, [TEXT_SIGNATURE]: identity.sign(Buffer.from(part.text)) } }
      : part,
  );
  const signature = identity.sign(signedBytes(identity.did, task, artifact));
  return { ...artifact, parts, metadata: { ...artifact.metadata, [RESULT_SIGNATURE]: signature } };
}

function verifyArtifact(signer: Signer, task: TaskIds, artifact: WireArtifact): Verdict {
  const holds = (signature: unknown, bytes: Buffer): boolean =>
    typeof signature === 'string' && signer.publicKeys.some((key) => verifySignature(key, bytes, signature));
  const textHolds = (part: Part): boolean =>
    part.kind === 'text' && holds(part.metadata?.[TEXT_SIGNATURE], Buffer.from(part.text));

  const signature = artifact.metadata?.[RESULT_SIGNATURE];
  if (signature !== undefined) {
    return holds(signature, signedBytes(signer.did, task, artifact)) ? 'verified' : 'failed';
  }
  if (!artifact.parts.some((part) => part.metadata?.[TEXT_SIGNATURE] !== undefined)) return 'unsigned';
  return signer.textOnly && artifact.parts.every(textHolds) ? 'verified' : 'failed';
}

/** A task is verified only when each of its artifacts is. */
export function verifyResult(signer: Signer, task: TaskIds & Pick<WireTask, 'artifacts'>): Verdict {
  const verdicts = (task.artifacts ?? []).map((artifact) => verifyArtifact(signer, task, artifact));
  if (verdicts.includes('failed')) return 'failed';
  return verdicts.length === 0 || verdicts.includes('unsigned') ? 'unsigned' : 'verified';
}
