import { randomBytes } from 'node:crypto';
import bs58 from 'bs58';
import * as fc from 'fast-check';
import nacl from 'tweetnacl';
import { expect, test } from 'vitest';
import { signArtifact, verifyResult } from '../../main/a2a/result-signature.ts';
import { identityFromSeed } from '../../main/identity/keys.ts';
import type { Part } from '../../main/tasks/task.ts';
import type { Json } from '../support/edge.ts';

const identity = identityFromSeed('did:bindu:test', randomBytes(32));
const signer = { did: identity.did, publicKeys: [identity.publicKey] };
const ids = { id: 'task', contextId: 'context' };
const signed = (parts: Part[]): Json => ({
  ...ids,
  artifacts: [signArtifact(identity, ids, { artifactId: 'a', parts })],
});
const PARTS: Part[] = [
  { kind: 'text', text: '蜂' },
  { kind: 'data', data: { answer: 'A' } },
  { kind: 'file', file: { name: 'a.txt', bytes: 'aGk=' } },
];

test("a text part carries the signature that Bindu's clients check", () => {
  const signature = signed(PARTS).artifacts[0].parts[0].metadata['did.message.signature'];
  expect(
    nacl.sign.detached.verify(Buffer.from('蜂'), bs58.decode(signature), bs58.decode(identity.publicKey)),
  ).toBe(true);
});

test.for<[string, (task: Json, artifact: Json) => unknown]>([
  ['text', (_, { parts }) => (parts[0].text = '蝶')],
  ['data', (_, { parts }) => (parts[1].data.answer = 'B')],
  ['file', (_, { parts }) => (parts[2].file.bytes = 'aG8=')],
  ['file name', (_, { parts }) => (parts[2].file.name = 'a.exe')],
  ['order', (_, { parts }) => parts.reverse()],
  ['number of parts', (_, { parts }) => parts.pop()],
  ['task', (task) => (task.id = 'other')],
  ['context', (task) => (task.contextId = 'other')],
  ['signature', (_, artifact) => delete artifact.metadata],
])('a change of %s fails', ([, change]) => {
  const task = structuredClone(signed(PARTS));
  expect(verifyResult(signer, task)).toBe('verified');
  change(task, task.artifacts[0]);
  expect(verifyResult(signer, task)).toBe('failed');
});

test('signed text alone is enough only from an agent that promises no more', () => {
  const task = signed(PARTS.slice(0, 1));
  delete task.artifacts[0].metadata;
  expect([verifyResult(signer, task), verifyResult({ ...signer, textOnly: true }, task)]).toEqual([
    'failed',
    'verified',
  ]);
  task.artifacts[0].parts.push(PARTS[1]);
  expect(verifyResult({ ...signer, textOnly: true }, task)).toBe('failed');
  expect(verifyResult(signer, { ...ids, artifacts: [{ artifactId: 'a', parts: PARTS }] })).toBe('unsigned');
});

test('any result still verifies after a trip through JSON that reorders its keys', async () => {
  const reversed = (_: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).reverse())
      : value;
  await fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue()), fc.string({ unit: 'binary' }), (data, text) => {
      const task = signed([
        { kind: 'data', data },
        { kind: 'text', text },
      ]);
      expect(verifyResult(signer, JSON.parse(JSON.stringify(task, reversed)))).toBe('verified');
    }),
  );
});
