import { expect, test } from 'vitest';
import { verifyStoredResult } from '../../main/host/identity-holders.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';
import { sendMessage } from './send-message.ts';

test('a result still verifies after its agent rotates its key and takes another identity', async () => {
  const [here, there] = [
    await startHost({ folders: [ECHO_SKILL] }),
    await startHost({ folders: [ECHO_SKILL] }),
  ];
  const { token } = await here.api.identity.callers.addBearer.mutate({ name: 'script' });
  await sendMessage(here.agent.url!, () => ({ authorization: `Bearer ${token}` }));
  const [{ key }] = (await here.api.tasks.list.query({})).tasks;
  const { task } = await here.api.tasks.get.query({ key });

  const echo = { agent: 'echo', passphrase: 'correct horse' };
  await here.api.identity.rotate.mutate(echo);
  await here.api.identity.import.mutate({
    ...echo,
    file: btoa(await there.api.identity.export.mutate(echo)),
  });
  expect(here.agent.identity.did).toBe(there.agent.identity.did);
  expect(await verifyStoredResult(here.agent, task)).toBe('verified');
  expect(await verifyStoredResult(there.agent, task)).toBe('failed');
});

test.for([undefined, 'echo'])(
  'an import destroys the private key that it replaces (agent: %s)',
  async (agent) => {
    const start = () => startHost({ folders: [ECHO_SKILL] });
    const [here, there] = [await start(), await start()];
    const holder = { agent, passphrase: 'correct horse' };
    const secretOf = ({ did, publicKey }: { did: string; publicKey: string }) =>
      here.host.vault.get(`identity/${did}/${publicKey}`);
    const bringOver = async () =>
      here.api.identity.import.mutate({
        ...holder,
        file: btoa(await there.api.identity.export.mutate(holder)),
      });

    const original = await here.api.identity.rotate.mutate(holder);
    expect(await secretOf(original)).toBeDefined();
    const imported = await bringOver();
    expect(await secretOf(original)).toBeUndefined();
    await bringOver();
    expect(await secretOf(imported)).toBeDefined();

    await there.api.identity.rotate.mutate(holder);
    expect(await secretOf(await bringOver())).toBeDefined();
    expect(await secretOf(imported)).toBeUndefined();
  },
);
