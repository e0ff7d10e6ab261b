import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import { expect, test } from 'vitest';
import type { HostClient } from '../../main/host/client.ts';
import type { SourceName } from '../../main/host/uploads.ts';
import { skillFolder, skillText } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { exportSkill, upload } from '../support/transfers.ts';
import {
  FULL,
  LIMIT,
  MiB,
  cappedCommand,
  cappedHost,
  counted,
  filled,
  refusal,
  repeated,
  vastFile,
} from './capped.ts';

const SIZE_LIMIT = `${counted(LIMIT.skillFiles)} files or ${LIMIT.skillBytes / MiB} MiB`;

function skillOf(name: string, files: number, bytesEach: number) {
  const folder = skillFolder(name);
  for (let index = 1; index < files; index++)
    writeFileSync(join(folder, `${index}.bin`), randomBytes(bytesEach));
  return folder;
}

/** The new agent's folder, or why there is none. */
async function copyIn(api: HostClient, source: SourceName) {
  try {
    const { agentIds, failures } = await api.skills.add.mutate({ picks: [{ source, link: false }] });
    return failures[0] ?? (await api.agents.get.query({ id: agentIds[0] })).skills[0].folder;
  } catch (error) {
    return String(error);
  }
}

test('a skill just within the limits is copied, exported, and added again as a ZIP and as a drop', async (context) => {
  const { api, address } = await cappedHost(context);
  // A ZIP's own headers count too.
  const source = skillOf('large', LIMIT.skillFiles, Math.floor(LIMIT.skillBytes / LIMIT.skillFiles) - 400);
  const dropped = { 'large.zip': await exportSkill(address, await copyIn(api, source)) };
  for (const again of [join(scratchFolder(dropped), 'large.zip'), await upload(address, dropped)]) {
    const { files } = await api.skills.files.query({ folder: await copyIn(api, again) });
    expect(files).toHaveLength(Math.min(LIMIT.skillFiles, 1000));
  }
});

test('a skill far past the limits is neither copied nor exported', async (context) => {
  const crowded = skillOf('crowded', 4 * LIMIT.skillFiles, 1);
  const heavy = skillOf('heavy', 2, 1);
  vastFile('1.bin', heavy);
  const { api, address } = await cappedHost(context, [crowded, heavy]);
  for (const folder of [crowded, heavy]) {
    expect(await copyIn(api, folder)).toContain(SIZE_LIMIT);
    await expect(exportSkill(address, folder)).rejects.toThrow(SIZE_LIMIT);
  }
  expect(await copyIn(api, vastFile('vast.zip'))).toContain(SIZE_LIMIT);

  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  await writer.add('SKILL.md', ReadableStream.from(repeated(Buffer.alloc(MiB), 10 * LIMIT.skillBytes)));
  expect(await copyIn(api, await upload(address, { 'bomb.zip': await writer.close() }))).toContain(
    SIZE_LIMIT,
  );
  const many = Object.fromEntries(Array.from({ length: 4 * LIMIT.skillFiles }, (_, index) => [index, '']));
  for (const files of [many, { 'drop.zip': Buffer.alloc(4 * LIMIT.skillBytes) }])
    await expect(upload(address, files)).rejects.toThrow(SIZE_LIMIT);
});

test('a definition file', async (context) => {
  const text = skillText('long', 'echo', filled('A line of text.\n', LIMIT.definitionBytes - 1000));
  expect(await cappedCommand(context, ['check', scratchFolder({ 'SKILL.md': text })])).toMatchObject({
    failed: false,
  });
  expect(await cappedCommand(context, ['check', vastFile('SKILL.md')])).toEqual(refusal('larger than 2 MiB'));
  const fields = scratchFolder({ 'skill.yaml': filled('a: [b]\n', LIMIT.definitionBytes) });
  expect(await cappedCommand(context, ['check', fields])).toEqual(refusal('4,000 fields'));
});

if (FULL)
  test('the folders in a search for skills', async (context) => {
    const root = scratchFolder({ 'skill/SKILL.md': skillText('a') });
    const add = (from: number, to: number) => {
      for (let index = from; index < to; index++) mkdirSync(join(root, `${index}`));
    };
    add(0, 49_990);
    expect(await cappedCommand(context, ['check', root])).toMatchObject({ failed: false });
    add(49_990, 200_000);
    expect(await cappedCommand(context, ['check', root])).toEqual(refusal('50,000 folders'));
  });

test('the depth of a search for skills', async (context) => {
  const checkAt = (depth: number) =>
    cappedCommand(context, ['check', scratchFolder({ [`${'a/'.repeat(depth)}SKILL.md`]: skillText('a') })]);
  expect(await checkAt(LIMIT.scanDepth)).toMatchObject({ failed: false });
  expect(await checkAt(400)).toEqual(refusal(`${LIMIT.scanDepth} folders down`));
});
