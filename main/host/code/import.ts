import { cp, readdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SkepError, codeOf } from '../../base/errors.ts';
import { commandLine, findProject, type Project } from '../../code/project.ts';
import { claimFolder } from '../../skills/import.ts';
import { isClutter, slug } from '../../skills/layout.ts';
import { openSource, type SkillSource } from '../../skills/source.ts';
import { secretNames, writeSecret } from './secrets.ts';
import { PROJECT_COPIES } from '../home.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';

/** An upload or an archive usually wraps its files in one folder. */
async function unwrap(root: string): Promise<string> {
  const entries = (await readdir(root, { withFileTypes: true })).filter(({ name }) => !isClutter(name));
  return entries.length === 1 && entries[0]?.isDirectory() ? join(root, entries[0].name) : root;
}

/** Calls `use` if the source is a project. Unless it is `inPlace`, its folder lasts only as long as that call. */
export async function withProject<Result>(
  source: SkillSource,
  use: (project: Project, inPlace: boolean) => Promise<Result> | Result,
): Promise<Result | undefined> {
  const opened = await openSource(source).catch((error: unknown) => {
    if (codeOf(error) !== 'no-skill') throw error;
  });
  if (!opened) return undefined;
  try {
    const project = await findProject(await (opened.inPlace ? realpath(opened.root) : unwrap(opened.root)));
    return project && (await use(project, opened.inPlace));
  } finally {
    await opened.close();
  }
}

/**
 * Makes an agent of the project at `source`, if it is one. A folder is used in place, and is the same agent every
 * time. It needs `allowCode` unless it is an agent already.
 */
export function addProject(
  host: Host,
  source: SkillSource,
  allowCode = false,
): Promise<HostedAgent | undefined> {
  return withProject(source, async (project, inPlace) => {
    const { name, description } = project;
    if (!allowCode && !host.agents.all().some(({ record }) => record.code?.folder === project.folder)) {
      throw new SkepError(
        'code-not-allowed',
        `${name} is a project: starting it runs "${commandLine(project)}" with all your rights. If you trust it, add --allow-code.`,
      );
    }
    const folder = inPlace ? project.folder : await claimFolder(join(host.home, PROJECT_COPIES), slug(name));
    if (!inPlace) await cp(project.folder, folder, { recursive: true });
    const code = { folder, linked: inPlace, description };
    return host.agents.findOrAdd((record) => record.code?.folder === folder, { name, skills: [], code });
  });
}

/** Deletes an agent's secrets, and its project if that is a copy. */
export async function purgeProject(agent: HostedAgent): Promise<void> {
  for (const name of secretNames(agent)) await writeSecret(agent, name);
  const { folder, linked } = agent.record.code ?? {};
  if (folder && !linked) await rm(folder, { recursive: true, force: true });
}
