import { messageOf } from '../base/errors.ts';
import { freePort } from '../base/listen.ts';
import { describeFinding } from '../bindu/find.ts';
import { bestPython, findPythons, fitOf, PYTHON_RANGE } from '../bindu/python.ts';
import { lockedMessage } from '../identity/vault.ts';
import type { Host } from './host.ts';
import type { HostedAgent } from './hosted-agent.ts';

/** `warn` is something that Skep can do without. `fail` is something that the owner set up and that does not work. */
export interface Check {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
}

type Verdict = Omit<Check, 'name'>;

const CHECKS: Record<string, (host: Host) => Verdict | Promise<Verdict>> = {
  keychain,
  model,
  python,
  bindu,
  ports,
};

export function diagnose(host: Host): Promise<Check[]> {
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, check]): Promise<Check> => {
      try {
        return { name, ...(await check(host)) };
      } catch (error) {
        return { name, status: 'fail', detail: messageOf(error) };
      }
    }),
  );
}

function keychain({ vault }: Host): Verdict {
  const status = vault.status();
  if (status.locked) return { status: 'warn', detail: lockedMessage(status) };
  const guard = status.backend === 'keychain' ? 'the OS keychain' : 'a passphrase';
  return { status: 'ok', detail: `Keys are protected by ${guard}.` };
}

/** Listing a provider's models shows that it answers, and costs nothing. */
async function model({ models }: Host): Promise<Verdict> {
  if (models.off) return { status: 'ok', detail: 'Models are turned off by SKEP_MODEL=none.' };
  const chosen = await models.defaultModel('chat');
  if (!chosen) {
    return {
      status: 'warn',
      detail: 'No model is set up, so quizzes are written offline. Add one under Settings.',
    };
  }
  const listed = await models.providers.models(chosen.providerId);
  return listed.some(({ id }) => id === chosen.model)
    ? { status: 'ok', detail: `The provider answers and lists ${chosen.model}.` }
    : {
        status: 'warn',
        detail: `The provider answers but does not list ${chosen.model}. Test it under Settings.`,
      };
}

async function python(host: Host): Promise<Verdict> {
  const [found, core] = await Promise.all([findPythons().then(bestPython), host.bindu.status()]);
  if (found && fitOf(found) === 'fits')
    return { status: 'ok', detail: `Python ${found.version} is at ${found.path}.` };
  const cause = found ? `Python is ${found.version}` : 'No Python was found';
  if (core.state === 'ready') return { status: 'ok', detail: `${cause}, but Bindu has its own.` };
  return { status: 'warn', detail: `${cause}. Only the Python core needs one: ${PYTHON_RANGE}.` };
}

async function bindu(host: Host): Promise<Verdict> {
  const core = await host.bindu.status();
  if (core.state === 'installing') return { status: 'warn', detail: 'It is being installed.' };
  if (core.state === 'ready') return { status: 'ok', detail: describeFinding(core) };
  const wanted =
    core.state === 'bindu-broken' || host.agents.all().some(({ settings }) => settings.core === 'bindu');
  return { status: wanted ? 'fail' : 'warn', detail: describeFinding(core) };
}

async function ports(host: Host): Promise<Verdict> {
  const agents = host.agents.all();
  const problems: string[] = [];
  for (const agent of agents) {
    if (await isPortTaken(agent))
      problems.push(`Port ${agent.settings.port} of ${agent.record.name} is in use.`);
  }
  if (problems.length > 0)
    return { status: 'fail', detail: `${problems.join(' ')} Free it, or choose another.` };
  return {
    status: 'ok',
    detail: agents.length > 0 ? "No agent's port is taken." : 'There are no agents yet.',
  };
}

async function isPortTaken({ state, settings: { host, port } }: HostedAgent): Promise<boolean> {
  if (!port || (state !== 'stopped' && state !== 'failed')) return false;
  return (await freePort(host, port)) !== port;
}
