import { isDeepStrictEqual } from 'node:util';
import { SkepError, codeOf } from '../../base/errors.ts';
import { connectProgram, type CallbackProgram } from '../../code/callback-program.ts';
import type { Declaration } from '../../code/declaration.ts';
import type { Program } from '../../code/program.ts';
import type { HostedAgent } from '../hosted-agent.ts';

const RIVAL_PATIENCE_MS = 3_000;

/** What the code has changed since it last ran. A setting that it leaves alone stays as the owner has it. */
function changedSettings(
  { record }: HostedAgent,
  declared: Record<string, unknown>,
): Record<string, unknown> {
  const before = record.code?.declared;
  const changed = Object.keys({ ...before, ...declared }).filter((name) =>
    before ? !isDeepStrictEqual(before[name], declared[name]) : record.settings[name] === undefined,
  );
  return Object.fromEntries(changed.map((name) => [name, declared[name] ?? null]));
}

/** A program that hangs still holds its agent. Only one that has ended gives way. */
export async function refuseIfAlive(agent: HostedAgent, program: Program | undefined): Promise<void> {
  const hasEnded = await program?.probe(AbortSignal.timeout(RIVAL_PATIENCE_MS)).then(
    () => false,
    (error) => codeOf(error) === 'interrupted',
  );
  if (hasEnded !== false) return;
  throw new SkepError(
    'name-taken',
    `Another program is already running as ${agent.record.name}. Stop it, or give this agent another name.`,
  );
}

/** Makes the agent what its program declares, and connects to that program. */
export async function linkProgram(agent: HostedAgent, declaration: Declaration): Promise<CallbackProgram> {
  const { description, version, skills, settings, auth } = declaration;
  await agent.host.market.checkPrices(agent, settings.prices ?? []);
  await agent.configure(changedSettings(agent, settings));
  await agent.save({ code: { ...agent.record.code, description, version, declared: settings } });
  const program = await connectProgram(declaration.callbackAddress);
  agent.skills.declare(skills);
  if (!auth) return program;
  const lift = agent.override({ auth });
  return {
    ...program,
    [Symbol.dispose]() {
      lift();
      program[Symbol.dispose]();
    },
  };
}
