// node bench/wide.ts: everyday jobs at their usual size and at ten times that.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PDFDocument, StandardFonts } from 'pdf-lib';
import { packagePath } from '../main/base/package-path.ts';
import { zipSkill } from '../main/skills/zip.ts';
import { exportSkill } from '../test/support/transfers.ts';
import { startEchoBees } from './bees.ts';
import { a2aCaller, freshText } from './callers.ts';
import { runSkep, scratch, startSkep, storeTasks } from './contenders.ts';
import { skillFolderIn } from './folders.ts';
import { inTurns, median, milliseconds } from './report.ts';

const chapter = readFileSync(packagePath('skills', 'quiz-generation', 'sample.md'), 'utf8');
const table = new Map<string, string[]>();

async function time(job: string, size: string, work: () => Promise<unknown>, rounds = 3) {
  const { ms } = await inTurns(rounds, { ms: () => milliseconds(work) });
  table.set(job, [...(table.get(job) ?? []), `${size}: ${Math.round(median(ms)).toLocaleString('en')} ms`]);
}

async function pdfOf(pages: number) {
  const pdf = await PDFDocument.create();
  const font = await pdf.embedFont(StandardFonts.Helvetica);
  const lines = chapter.replace(/^#.*|[^\x20-\x7e\n]/gm, '').match(/\S.{0,90}(?=\s|$)/g)!;
  for (let page = 0; page < pages; page++) {
    const text = Array.from({ length: 45 }, (_, line) => lines[(page * 45 + line) % lines.length]).join('\n');
    pdf.addPage().drawText(text, { x: 50, y: 780, size: 11, lineHeight: 16, font });
  }
  return pdf.save();
}

for (const scale of [1, 10]) {
  using work = scratch();
  const home = join(work.path, 'home');
  const skep = (...args: string[]) => runSkep(home, ...args);
  const count = (usual: number, what: string) => `${(usual * scale).toLocaleString('en')} ${what}`;
  function skills(name: string, total: number) {
    for (let index = 0; index < total; index++) {
      skillFolderIn(join(work.path, name), `${name}-${index}`, 'echo', `Translates topic${index} reports.`);
    }
    return join(work.path, name);
  }

  const book = join(work.path, 'book.pdf');
  writeFileSync(book, await pdfOf(50 * scale));
  await time('`skep quiz` on a PDF', count(50, 'pages'), () => skep('quiz', book), 1);
  const library = skills('library', 100 * scale);
  await time('`skep check`', count(100, 'skills'), () => skep('check', library));

  await storeTasks(home, 10_000 * scale);
  await using host = await startSkep({ home, flags: ['--colony-port', '0'] });
  const { api } = host;
  const stored = count(10_000, 'tasks');
  await time('`skep --version`, the start of any command', stored, () => skep('--version'));
  await time('`skep send`', stored, () => skep('send', 'echo', 'hello'));
  await time('Search, over the control API', stored, () => api.tasks.list.query({ search: 'topic7' }));
  await time('Export with `skep tasks --json`', count(1000, 'tasks'), () =>
    skep('tasks', '--json', '--limit', `${1000 * scale}`),
  );
  await time('Backup', stored, () => api.data.backUp.mutate({}), 1);

  const status = () => api.colony.status.query();
  using bees = startEchoBees((await status()).urls[0]!, await api.colony.token.mutate());
  while ((await status()).members.length < bees.count) await sleep(50);
  const queen = a2aCaller((await api.agents.list.query()).at(-1)!.url!);
  const dispatch = async () => {
    for (let sent = 0; sent < 10 * scale; sent++) await queen.echo(freshText());
  };
  await time('Dispatch to three bees, by ten callers', count(100, 'tasks'), () =>
    Promise.all(Array.from({ length: 10 }, dispatch)),
  );
  await queen.close();
  await api.colony.turnOff.mutate();

  const folder = skillFolderIn(work.path, 'handbook');
  for (let index = 1; index < 500 * scale; index++) writeFileSync(join(folder, `${index}.md`), chapter);
  const zip = join(work.path, 'handbook.zip');
  writeFileSync(zip, await zipSkill(folder));
  await time('`skep add` of a ZIP', count(500, 'files'), () => skep('add', zip), 1);
  const copy = (await api.agents.get.query({ id: 'handbook' })).skills[0]!.folder;
  await time('Export of a skill', count(500, 'files'), () => exportSkill(host.address, copy), 1);

  for (const { id } of (await api.agents.addPath.mutate({ path: skills('bidder', 10 * scale) })).agents) {
    await api.agents.update.mutate({ id, settings: { port: 0 } });
    await api.agents.start.mutate({ id });
  }
  await time('`skep negotiate`', count(10, 'agents'), () => skep('negotiate', 'Translate a topic7 report'));
  await time('`skep list`', count(10, 'agents'), () => skep('list'));
  await time('`skep add`', count(100, 'skills'), () => skep('add', library), 1);
}

console.log('| Job | Usual | Ten times |\n|---|---|---|');
for (const [job, cells] of table) console.log(`| ${job} | ${cells.join(' | ')} |`);
