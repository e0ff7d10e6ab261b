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
