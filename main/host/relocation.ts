import { join, posix, win32 } from 'node:path';
import { z } from 'zod';
import { AgentStore } from '../storage/agent-store.ts';
import type { Database } from '../storage/database.ts';
import { setting } from '../storage/settings-store.ts';
import { moveSkillHistory } from '../storage/snapshot.ts';
import { COPIES } from './home.ts';

/** Points agents at this folder's copies, when the data was moved, copied or restored from another place. */
export async function followMove(database: Database, home: string): Promise<void> {
  const lastHome = setting(database, 'home', z.string().optional());
  const formerHome = await lastHome.get();
  if (formerHome === home) return;
  if (formerHome !== undefined) await relocateCopies(database, formerHome, home);
  await lastHome.set(home);
}

async function relocateCopies(database: Database, formerHome: string, home: string): Promise<void> {
  const former = formerHome.startsWith('/') ? posix : win32;
  const relocated = (folder: string): string => {
    const segments = former.isAbsolute(folder) ? former.relative(formerHome, folder).split(former.sep) : [];
    return COPIES.includes(segments[0] ?? '') ? join(home, ...segments) : folder;
  };
  const agents = new AgentStore(database);
  for (const agent of await agents.all()) {
    for (const skill of agent.skills) {
      await moveSkillHistory(database, skill.folder, relocated(skill.folder));
      skill.folder = relocated(skill.folder);
    }
    if (agent.code?.folder) agent.code.folder = relocated(agent.code.folder);
    await agents.save(agent);
  }
}
