import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadSpec, specFromEnv } from '../../main/colony/spec-sources.ts';
import { scratchFolder } from '../support/scratch.ts';

const LEAST = 'identity:\n  role: worker\n  name: least\ncapabilities: [echo]\n';
const fileOf = (content: string | Uint8Array) => join(scratchFolder({ 'bee.yaml': content }), 'bee.yaml');
const load = (content: string | Uint8Array, env = {}) => loadSpec(fileOf(content), env);

test('what a file leaves out, or leaves empty, takes its default', async () => {
  expect(await load(`${LEAST}tools:\nheartbeat:\n  # interval: 3\n`)).toEqual({
    identity: { role: 'worker', name: 'least', description: '', tags: [] },
    runtime: { protocol: 'http', health_check: { enabled: false, port: 9010, path: '/health' } },
    capabilities: ['echo'],
    tools: [],
    skills: [],
    constraints: {
      max_concurrent: 1,
      timeout_default: 30,
      queue_max: 100,
      queue_strategy: 'fifo',
      retry_max: 3,
    },
    security: { allow_insecure_endpoint: false },
    heartbeat: { interval: 10 },
  });
});

test('a file saved on Windows reads the same', async () => {
  const saved = `\ufeff${LEAST.replaceAll('\n', '\r\n')}`;
  expect(await load(saved)).toEqual(await load(LEAST));
  expect(await load(Buffer.from(saved, 'utf16le'))).toEqual(await load(LEAST));
});

test('variables fill in text, numbers and switches', async () => {
  const text = `${LEAST}model:\n  name: \${MODEL:-small}-\${SIZE}\nruntime:\n  health_check:\n    enabled: \${ON}\n    port: \${PORT:-9011}\n`;
  expect(await load(text, { MODEL: '', SIZE: '7b', ON: 'true' })).toMatchObject({
    model: { name: 'small-7b' },
    runtime: { health_check: { enabled: true, port: 9011 } },
  });
});

test("a variable's value stays text, whatever it holds", async () => {
  const file = fileOf(`${LEAST}security:\n  endpoint_auth:\n    type: hmac\n    secret: \${SECRET}\n`);
  const values = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.constantFrom('${SECRET}', 'a: [b', '$&', 'null', '12'),
  );
  await fc.assert(
    fc.asyncProperty(values, async (SECRET) => {
      expect((await loadSpec(file, { SECRET })).security.endpoint_auth?.secret).toBe(SECRET);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test.each([
  [
    `${LEAST}constraints:\n  queue_max: 5\n  max_concurrent: many\n`,
    /bee\.yaml:7: constraints\.max_concurrent: expected a whole number/,
  ],
  [
    `${LEAST}security:\n  endpoint_auth:\n    type: hmac\n    secret: \${UNSET}\n`,
    /:8: security\.endpoint_auth\.secret: it is empty/,
  ],
  [
    `${LEAST}security:\n  endpoint_auth:\n    type: hmac\n    secret:\n`,
    /:7: security\.endpoint_auth\.secret: it is missing/,
  ],
  ['capabilities: [echo]\nidentity:\n  role: worker\n', /:3: identity\.name: it is missing/],
  [`${LEAST}tools: [\n`, /bee\.yaml:\d: /],
  ['', /:1: identity: it is missing/],
])('a fault is named at its line: %#', async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

test('the environment alone makes a spec, and a fault names its variable', () => {
  const env = { BEE_CAPABILITIES: 'a, b,', BEE_MAX_CONCURRENT: '4', BEE_ENDPOINT_AUTH_TYPE: 'bearer' };
  expect(specFromEnv({ ...env, BEE_ENDPOINT_AUTH_SECRET: 's' })).toMatchObject({
    identity: { role: 'worker', name: 'env-agent' },
    capabilities: ['a', 'b'],
    constraints: { max_concurrent: 4 },
    security: { endpoint_auth: { type: 'bearer', secret: 's' } },
  });
  expect(() => specFromEnv(env)).toThrow('BEE_ENDPOINT_AUTH_SECRET: it is missing');
  expect(() => specFromEnv({})).toThrow('BEE_CAPABILITIES: it is missing');
});
