import type { Database } from '../database.ts';
import { createAgents } from './001-agents.ts';
import { createTasks } from './002-tasks.ts';
import { createActivity } from './003-activity.ts';
import { createAccess } from './004-access.ts';
import { createPush } from './005-push.ts';
import { createSkills } from './006-skills.ts';
import { createModels } from './007-models.ts';
import { createPayments } from './008-payments.ts';
import { createSharing } from './009-sharing.ts';

/** A migration's place in this list is its version. Released ones never change. */
export const MIGRATIONS: readonly ((database: Database) => Promise<void>)[] = [
  createAgents,
  createTasks,
  createActivity,
  createAccess,
  createPush,
  createSkills,
  createModels,
  createPayments,
  createSharing,
];
