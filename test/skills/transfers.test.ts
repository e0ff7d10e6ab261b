import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ECHO_SKILL, skillFolder, skillText, startHost } from '../support/host.ts';
import { exportSkill, transfer, upload } from '../support/transfers.ts';

const FORM = { 'content-type': 'multipart/form-data; boundary=edge' };
const part = (name) => `--edge\r\ncontent-disposition: form-data; name="${name}"; filename="f"\r\n\r\n`;

test('an upload arrives with every name and byte as it was sent', async () => {
  const { host, address } = await startHost();
  const path = fc
    .string({ unit: 'binary', minLength: 1 })
    .chain((name) => fc.constantFrom(name, `"${name}"/\r\n%22`));
  await fc.assert(
    fc.asyncProperty(fc.dictionary(path, fc.uint8Array(), { minKeys: 1 }), async (files) => {
      const sent = Object.entries(files).map(([path, bytes]) => ({ path, content: Buffer.from(bytes) }));
      expect(host.uploads.sourceOf(await upload(address, files))).toEqual(sent);
    }),
  );
});

test('a drop is sent once for its preview and its import, and is then let go', async () => {
  const { api, address } = await startHost();
  const picture = randomBytes(300_000);
  const source = await upload(address, { 'tides/SKILL.md': skillText('tides'), 'tides/图 1.png': picture });
  expect((await api.skills.preview.query({ source })).found).toMatchObject([{ name: 'tides' }]);
  const { agentIds } = await api.skills.add.mutate({ picks: [{ source, link: false }] });
  const { skills } = await api.agents.get.query({ id: agentIds[0] });
  expect(readFileSync(join(skills[0].folder, '图 1.png')).equals(picture)).toBe(true);
  await expect(api.skills.preview.query({ source })).rejects.toThrow('Drop them again');
});

test.each([
  ['no form', { body: 'text' }],
  ['a form that ends early', { headers: FORM, body: `${part('a')}half` }],
  ['a name that is not percent-encoded', { headers: FORM, body: `${part('100%')}a\r\n--edge--\r\n` }],
])('%s is refused', async (_kind, init) => {
  const { address } = await startHost();
  await expect(transfer(address, 'upload', init)).rejects.toThrow('The upload cannot be read');
});

test('a browser that goes away in mid-upload leaves the host answering', async () => {
  const { address } = await startHost();
  const headers = { ...FORM, authorization: `Bearer ${address.token}`, expect: '100-continue' };
  const sending = request(`${address.url}/api/upload`, { method: 'POST', headers });
  await once(sending, 'continue');
  sending.write(`${part('a')}half`, () => sending.destroy());
  await once(sending, 'error');
  expect(await upload(address, { a: 'whole' })).toEqual({ upload: expect.any(String) });
});

test("both routes need the token, and only an agent's skill is exported", async () => {
  const { api, address } = await startHost();
  await api.agents.addPath.mutate({ path: ECHO_SKILL });
  const stranger = { ...address, token: 'wrong' };
  await expect(upload(stranger, { a: '' })).rejects.toThrow('The token is missing or wrong');
  await expect(exportSkill(stranger, ECHO_SKILL)).rejects.toThrow('The token is missing or wrong');
  await expect(exportSkill(address, skillFolder('unheld'))).rejects.toThrow('No agent has the skill');
  expect(Buffer.from(await exportSkill(address, ECHO_SKILL)).includes('echo/')).toBe(true);
});
