import { onTestFinished } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import { connectToHost } from '../../main/host/client.ts';
import { serve, type ServeOptions } from '../../main/host/serve.ts';
import { scratchFolder } from './scratch.ts';

export const ECHO_SKILL = packagePath('skills', 'echo');
export const QUIZ_SKILL = packagePath('skills', 'quiz-generation');

/** Keeps a host away from this machine's keychain and model servers. */
export const TEST_ENV = { SKEP_PASSPHRASE: 'a passphrase for tests', SKEP_MODEL: 'none' };

/** A real host in this process, on free ports, closed when the test ends. */
export async function startHost(options: Partial<ServeOptions> = {}) {
  const home = options.home ?? scratchFolder();
  const served = await serve({
    port: 0,
    localModelServers: [],
    ...options,
    home,
    env: { ...TEST_ENV, ...options.env },
  });
  const close = () => served.host[Symbol.asyncDispose]();
  onTestFinished(close);
  return { ...served, home, close, api: connectToHost(served.address), agent: served.host.agents.all()[0]! };
}

export function skillFolder(name: string, runner = 'echo', body = 'Answer briefly.') {
  return scratchFolder({ 'SKILL.md': skillText(name, runner, body) });
}

export function skillText(name: string, runner = 'echo', body = 'Answer briefly.') {
  return `---\nname: ${name}\ndescription: A skill for tests.\nmetadata:\n  runner: ${runner}\n---\n${body}\n`;
}
