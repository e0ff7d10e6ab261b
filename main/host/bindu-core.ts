import { SkepError } from '../base/errors.ts';
import { startPythonCore } from '../bindu/python-core.ts';
import type { Core } from './core.ts';
import type { HostedAgent } from './hosted-agent.ts';

export async function startBinduCore(agent: HostedAgent, port: number, signal?: AbortSignal): Promise<Core> {
  const { host, engine, log, settings } = agent;
  const { did } = agent.record;
  const [skill, ...others] = agent.skills.usable;
  if (!skill || settings.host !== '127.0.0.1' || settings.tls) {
    throw new SkepError(
      'core-unsuitable',
      'The Python core serves a skill on 127.0.0.1 only, and without TLS. Use the built-in core.',
    );
  }
  return startPythonCore({
    program: await host.bindu.program(),
    port,
    agent: {
      did,
      skills: [skill, ...others],
      exportKey: async (passphrase) => (await host.identities.pem(did, passphrase)).privatePem,
    },
    authority:
      settings.auth === 'open'
        ? undefined
        : {
            introspect: (token) => host.access.introspect(token, agent.id),
            publicKeyOf: async (caller) => (await host.access.issuer.client(caller))?.publicKey ?? undefined,
          },
    engine,
    log,
    onState: agent.observeProcess,
    signal,
  });
}
