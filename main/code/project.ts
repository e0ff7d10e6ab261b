import { existsSync } from 'node:fs';
import { readFile, readdir, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { SkepError, codeOf, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { decodeText } from '../base/text.ts';
import { findSkills } from '../skills/find.ts';
import { STOCK_SDKS } from './stock-sdks.ts';

const SCRIPT_EXTENSION = /\.[cm]?[jt]s$/;
const ENTRY_NAMES = ['index', 'main', 'agent', 'bee', 'app', 'server'];
const AGENT_LIBRARIES = ['skep', ...STOCK_SDKS];
const IMPORTS_AGENT_LIBRARY = new RegExp(`["'](skep/sdk|${STOCK_SDKS.join('|')})["']`);
const BEE_SPECS = ['bee.yaml', 'bee.yml'];

const names = z.record(z.string(), z.unknown()).default({}).transform(Object.keys);
const manifestSchema = z.object({
  name: z.string().optional(),
  description: z.string().optional(),
  main: z.string().optional(),
  scripts: z.object({ prestart: z.string().optional(), start: z.string().optional() }).default({}),
  dependencies: names,
  devDependencies: names,
});
type Manifest = z.infer<typeof manifestSchema>;

/** A folder of code that can run as an agent. */
export interface Project {
  folder: string;
  name: string;
  description?: string;
  /** How it reports once it runs: by registering over `BinduService`, or by joining the colony. */
  kind: 'bindu' | 'bee';
  start: { script: string } | { entry: string };
  /** It uses Bindu's own SDK, which runs a `bindu` command on a fixed port where Skep's cannot stand in. */
  spawnsCore: boolean;
  /** What it needs to start and is not installed. */
  missingPackages: string[];
  /** The variables that its `.env.example` names. */
  wantedVariables: string[];
}

/** Empty for a file that is not there, or too large to be what is looked for. */
async function readSmallFile(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() && stats.size <= LIMITS.definitionBytes ? decodeText(await readFile(path)) : '';
}

async function readManifest(folder: string): Promise<Manifest> {
  const path = join(folder, 'package.json');
  try {
    return manifestSchema.parse(JSON.parse((await readSmallFile(path)) || '{}'));
  } catch (error) {
    throw new SkepError(
      'bad-project',
      `${path} cannot be read: ${messageOf(error).replace(/\s+/g, ' ')}. Correct it.`,
    );
  }
}

/** The likeliest entry file, and whether it imports an agent library. */
async function findEntry(folder: string, main?: string): Promise<{ entry?: string; isAgent: boolean }> {
  const scriptsIn = async (place: string): Promise<string[]> =>
    (await readdir(join(folder, place)).catch(() => []))
      .filter((name) => SCRIPT_EXTENSION.test(name) && !/\.(d|test|spec|config)\.\w+$/.test(name))
      .map((name) => join(place, name));
  const scripts = [...(await scriptsIn('.')), ...(await scriptsIn('src'))];
  const usual = [
    ...(main && existsSync(join(folder, main)) ? [main] : []),
    ...ENTRY_NAMES.flatMap((name) => scripts.filter((path) => basename(path).split('.')[0] === name)),
  ];
  for (const path of new Set([...usual, ...scripts])) {
    if (IMPORTS_AGENT_LIBRARY.test(await readSmallFile(join(folder, path))))
      return { entry: usual[0] ?? path, isAgent: true };
  }
  return { entry: usual[0], isAgent: false };
}

function holdsSkills(folder: string): Promise<boolean> {
  return findSkills(folder).then(
    () => true,
    (error) => codeOf(error) !== 'no-skill',
  );
}

function isInstalled(folder: string, name: string): boolean {
  const places = createRequire(join(folder, 'package.json')).resolve.paths(name);
  return places?.some((place) => existsSync(join(place, name))) ?? true;
}

/** Reads a project as it is now, and runs nothing. */
export async function readProject(folder: string): Promise<(Project & { isAgent: boolean }) | undefined> {
  const { name, description, main, scripts, dependencies, devDependencies } = await readManifest(folder);
  const { entry, isAgent } = await findEntry(folder, main);
  const script = scripts.start && [scripts.prestart, scripts.start].filter(Boolean).join(' && ');
  const start = script ? { script } : entry && { entry };
  if (!start) return undefined;

  const isBee = BEE_SPECS.some((spec) => existsSync(join(folder, spec)));
  const tools = devDependencies.filter((tool) => script?.split(/\s+/).includes(tool));
  const example = await readSmallFile(join(folder, '.env.example'));
  return {
    folder,
    name: name?.replace(/^@.*\//, '') || basename(folder),
    description,
    kind: isBee ? 'bee' : 'bindu',
    start,
    isAgent: isAgent || isBee || AGENT_LIBRARIES.some((library) => dependencies.includes(library)),
    spawnsCore: dependencies.includes('@bindu/sdk'),
    missingPackages: [...dependencies, ...tools].filter(
      (needed) => !STOCK_SDKS.includes(needed) && !isInstalled(folder, needed),
    ),
    wantedVariables: [...new Set(example.match(/(?<=^(?:export )?)[A-Za-z_]\w*(?= *=)/gm))],
  };
}

/** Skills come with scripts, and agents with skills. A folder with both is a project if it uses an agent library. */
export async function findProject(folder: string): Promise<Project | undefined> {
  const project = await readProject(folder).catch(async (error: unknown) => {
    if (await holdsSkills(folder)) return undefined;
    throw error;
  });
  return project && (project.isAgent || !(await holdsSkills(folder))) ? project : undefined;
}

export function commandLine({ start }: Project): string {
  return 'script' in start ? start.script : `node ${start.entry}`;
}
