import bs58 from 'bs58';
import * as fc from 'fast-check';
import nacl from 'tweetnacl';
import { expect, test } from 'vitest';
import { DID_PATTERN, makeDid } from '../../main/identity/did.ts';
import { identityFromSeed } from '../../main/identity/keys.ts';
import { signRequest, signatureFault, signedPayload, verifySignature } from '../../main/identity/signing.ts';

const identity = identityFromSeed('did:bindu:test', new Uint8Array(32));
const anyText = fc.string({
  unit: fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit)),
});

// What Bindu's signer gives for these bodies with an all-zero seed at time 1000.
test.for([
  [
    'ascii',
    '{"test": "value"}',
    '3SfU4VPTHLbzZzCn17ZqU6y2tnzHQbdo2nnXQr6XZXk34XgyzwSKRrCYEWRmmGXrV39mdkyhTsy5oasfTpNuqyM2',
  ],
  [
    'chinese',
    '{"text":"你好，世界"}',
    '3L8ZuhTjm5S6yAMvMzCLqaQGJMAVY1Ui3wmD8aERNpLE9Kz2zB55rB9GwrKk8kbsbAhichsmo6tMreoXqKRpnT54',
  ],
  [
    'emoji',
    '{"text":"hi 😀👍🏽"}',
    '2j2pRjbjCsrhNpYpPv65qpSetnm9cUZ9bEhWfVhyW3riYgkyTqbm88aQm2xBnBdaP3iqUPaCyKMJYcBzAUGPnK38',
  ],
  [
    'control-and-del',
    'a\u0000\u0001\b\t\n\f\r\u001f\u007f\u0080\u2028z',
    '2UrUTRsANnaBb7WZP4ZXQj1FFfFu82pBNxV3Y2jqPmmwSx9ST9RCnh5XNj9z1vKGiiE2JVbVcA5DE6FvEng5eqr1',
  ],
  [
    'backslash-and-slash',
    '{"path":"C:\\\\dir\\\\a","url":"/a/b\\/c","q":"\\"x\\""}',
    'oVTyYdwd5SXQ2nTXqwLxfTd84DUsg6VZcZt5zLCULDmbkpbhAkmrH673kwVPcixgnzinaKMw1mSDn2XJm7NSUDD',
  ],
] as const)('signs as Bindu does: %s', ([, body, signature]) => {
  expect(identity.publicKey).toBe('4zvwRjXUKGfvwnParsHAS3HuSVzV5cA4McphgmoCtajS');
  expect(signRequest(identity, body, 1000)['X-DID-Signature']).toBe(signature);
  expect(verifySignature(identity.publicKey, signedPayload(body, identity.did, 1000), signature)).toBe(true);
  expect(verifySignature(identity.publicKey, signedPayload(body, identity.did, 1001), signature)).toBe(false);
});

test('the payload is printable ASCII that holds the body exactly', async () => {
  await fc.assert(
    fc.property(anyText, (body) => {
      const payload = signedPayload(body, identity.did, 7).toString('latin1');
      expect(payload).toMatch(/^[ -~]*$/);
      expect(JSON.parse(payload)).toEqual({ body, did: identity.did, timestamp: 7 });
    }),
  );
});

test('keys and signatures agree with TweetNaCl', async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ minLength: 32, maxLength: 32 }), fc.uint8Array(), (seed, bytes) => {
      const [ours, theirs] = [identityFromSeed('did:bindu:test', seed), nacl.sign.keyPair.fromSeed(seed)];
      expect(ours.publicKey).toBe(bs58.encode(theirs.publicKey));
      expect(ours.sign(bytes)).toBe(bs58.encode(nacl.sign.detached(bytes, theirs.secretKey)));
    }),
    { numRuns: 10 },
  );
});

test('malformed headers give a reason and never throw', async () => {
  const timestamps = fc.oneof(anyText, fc.constant(String(Math.floor(Date.now() / 1000))));
  const signatures = fc.oneof(
    anyText,
    fc.uint8Array({ minLength: 63, maxLength: 65 }).map(bs58.encode),
    fc.constant('z'.repeat(1_000_000)),
  );
  const keys = fc.oneof(anyText, fc.constant(identity.publicKey));
  await fc.assert(
    fc.asyncProperty(timestamps, signatures, keys, async (timestamp, signature, key) => {
      expect(await signatureFault({ did: identity.did, timestamp, signature }, '', key)).toBeTypeOf('string');
    }),
  );
});

test("a DID has Bindu's form and fits in a header, whatever the name", async () => {
  const id = 'abe83f8a-b434-972e-033c-b9c94b3b7520';
  expect(makeDid({ id, author: 'Dev@example.com', name: 'Echo Agent' })).toBe(
    `did:bindu:dev_at_example_com:echo_agent:${id}`,
  );
  await fc.assert(
    fc.property(fc.oneof(anyText, fc.string()), fc.string(), (name, author) => {
      const did = makeDid({ id, name, author });
      const segments = did.split(':');
      expect(did).toMatch(DID_PATTERN);
      expect(segments).toHaveLength(5);
      expect(makeDid({ id, author: segments[2], name: segments[3]! })).toBe(did);
    }),
  );
});
