// node bench/panel.ts [TASKS] [MINUTES]. Run `npm run build` first. See docs/panel.md.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, chromium, type Page } from 'playwright-core';
import { findProgram } from '../test/support/programs.ts';
import { scratch, skepEnv, storeTasks } from './contenders.ts';
import { skillFolderIn } from './folders.ts';
import { compare, inTurns } from './report.ts';

const AGENTS = 100;
const LINES_A_SECOND = 1000;
const FEW_TASKS = 10_000;
const ROUNDS = 9;
const FRAME_LIMIT_MS = 100;

/** Runs in a process of its own, so that the measuring one stays idle. */
async function beBusyHost(home: string) {
  const { serve } = await import('../main/host/serve.ts');
  const folders = Array.from({ length: AGENTS - 1 }, (_, index) => skillFolderIn(home, `agent-${index}`));
  const { host, ready } = await serve({ home, env: skepEnv(home), folders, port: 0 });
  const agents = host.agents.all();
  const began = performance.now();
  let written = 0;
  setInterval(() => {
    for (const due = ((performance.now() - began) / 1000) * LINES_A_SECOND; written < due; written++) {
      agents[written % agents.length]!.log.info(
        `Line ${written} of a busy day, about as long as most lines are.`,
      );
    }
  }, 20);
  process.on('disconnect', () => process.exit());
  process.send!(ready.panel);
}

async function openBusyPanel(browser: Browser, home: string) {
  const child = fork(import.meta.filename, ['host', home]);
  const [url] = await once(child, 'message');
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: 'en-US' });
  await page.goto(url);
  await page.getByText(`${AGENTS} of ${AGENTS} running`).waitFor();
  const close = () => page.close().then(() => (child.disconnect(), once(child, 'exit')));
  return { page, [Symbol.asyncDispose]: async () => void (await close()) };
}

const show = (page: Page, route: string) => page.evaluate((hash) => void (location.hash = hash), route);

/** The page's clock at the first frame whose first task holds `text`. */
async function firstRowShows(page: Page, text: string): Promise<number> {
  const isShown = (sought: string) =>
    document.querySelector('main [role=option]')?.textContent.includes(sought) && performance.now();
  return (await (await page.waitForFunction(isShown, text)).jsonValue()) as number;
}

async function openingMs(page: Page) {
  await show(page, '/remote');
  await sleep(500);
  const [shown, began] = await Promise.all([
    firstRowShows(page, 'Task'),
    page.evaluate(() => ((location.hash = '/tasks'), performance.now())),
  ]);
  return shown - began;
}

/** From the request to the rows, which leaves out the pause that waits for typing to end. */
async function searchMs(page: Page, word: string) {
  await openingMs(page);
  await page.evaluate(() => performance.clearResourceTimings());
  const [shown] = await Promise.all([
    firstRowShows(page, ` ${word} `),
    page.getByRole('searchbox').fill(word),
  ]);
  const began = await page.evaluate(
    () => performance.getEntriesByType('resource').find(({ name }) => name.includes('tasks.list'))!.startTime,
  );
  return shown - began;
}

/** The page's main-thread tasks during `work`: how long each blocked it, and how much of that was its own work. */
async function mainThreadTasks(browser: Browser, page: Page, work: () => Promise<void>) {
  await browser.startTracing(page, { categories: ['toplevel'] });
  await work();
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
  const threads = new Set(
    traceEvents.filter(({ args }) => args?.name === 'CrRendererMain').map(({ tid }) => tid),
  );
  return traceEvents
    .filter(({ tid, name, dur }) => threads.has(tid) && name.endsWith('::RunTask') && dur > 1000)
    .map(({ dur, tdur = 0 }) => ({ ms: dur / 1000, cpuMs: tdur / 1000 }));
}

/** Goes round the busiest screens, a third of a minute on each, and weighs the heap after each round. */
async function watch(browser: Browser, page: Page, minutes: number) {
  const session = await page.context().newCDPSession(page);
  const tasks: Record<string, { ms: number; cpuMs: number }[]> = { '/agents': [], '/tasks': [], '/logs': [] };
  const heaps = [];
  await page.mouse.move(800, 500);
  for (let minute = 0; minute < minutes; minute++) {
    for (const [route, seen] of Object.entries(tasks)) {
      const visit = async () => {
        await show(page, route);
        for (const end = Date.now() + 20_000; Date.now() < end; await sleep(250)) {
          if (route !== '/logs') await page.mouse.wheel(0, route === '/tasks' ? 600 : 100);
        }
      };
      seen.push(...(await mainThreadTasks(browser, page, visit)));
    }
    await session.send('HeapProfiler.collectGarbage');
    heaps.push((await session.send('Runtime.getHeapUsage')).usedSize / 2 ** 20);
  }
  console.log(
    `\n| Screen | Longest block | Its own work, at most | Blocks over ${FRAME_LIMIT_MS} ms | Busy |\n|---|---|---|---|---|`,
  );
  for (const [route, seen] of Object.entries(tasks)) {
    const most = (name: 'ms' | 'cpuMs') =>
      Math.round(seen.reduce((peak, task) => Math.max(peak, task[name]), 0));
    const over = seen.filter(({ ms }) => ms > FRAME_LIMIT_MS).length;
    const busy = seen.reduce((sum, { cpuMs }) => sum + cpuMs, 0) / (minutes * 200);
    console.log(`| ${route} | ${most('ms')} ms | ${most('cpuMs')} ms | ${over} | ${Math.round(busy)}% |`);
  }
  console.log(`\nHeap after each minute, MiB: ${heaps.map((size) => size.toFixed(1)).join(' ')}`);
}

async function measure(tasks: number, minutes: number) {
  using fewHome = scratch();
  using manyHome = scratch();
  await storeTasks(fewHome.path, FEW_TASKS);
  await storeTasks(manyHome.path, tasks);
  const executablePath = process.env.CHROMIUM_PATH ?? findProgram('chromium', 'google-chrome');
  await using browser = await chromium.launch({ executablePath });
  await using many = await openBusyPanel(browser, manyHome.path);
  {
    await using few = await openBusyPanel(browser, fewHome.path);
    let topic = 100;
    const time = await inTurns(ROUNDS, {
      openMany: () => openingMs(many.page),
      openFew: () => openingMs(few.page),
      searchMany: () => searchMs(many.page, `topic${++topic}`),
      searchFew: () => searchMs(few.page, `topic${topic}`),
    });
    console.log(`| Work | ${tasks} tasks | ${FEW_TASKS} tasks | Ratio | Goal |\n|---|---|---|---|---|`);
    compare('Opening the task list', ' ms', time.openMany, time.openFew, { atMost: 2 });
    compare('A search', ' ms', time.searchMany, time.searchFew, { atMost: 2 });
  }
  await watch(browser, many.page, minutes);
}

const [first = '1000000', second = '10'] = process.argv.slice(2);
await (first === 'host' ? beBusyHost(second) : measure(Number(first), Number(second)));
