import { readFileSync } from 'node:fs';
import { Agent, fetch as fetchWith } from 'undici';
import { expect, test } from 'vitest';
import { serveAgent } from '../../main/a2a/server.ts';
import { certificate } from '../support/certificate.ts';
import { rpcBody, sending, startEdge } from '../support/edge.ts';
import { ECHO_SKILL, startHost } from '../support/host.ts';

test("an agent serves under its owner's certificate, and the owner still reaches it", async (context) => {
  const tls = certificate(context);
  const missing = { ...tls, certFile: `${tls.certFile}.gone` };
  await expect(startEdge({ settings: { tls: missing } })).rejects.toMatchObject({ code: 'bad-certificate' });

  const { url } = await startEdge({ settings: { tls } });
  const dispatcher = new Agent({ connect: { ca: readFileSync(tls.certFile) } });
  const card = await fetchWith(`${url}/.well-known/agent-card.json`, { dispatcher });
  expect(await card.json()).toMatchObject({ url: expect.stringMatching(/^https:/) });

  const { api, agent } = await startHost({ folders: [ECHO_SKILL], overrides: { tls } });
  const { task } = await api.remote.send.mutate({ target: agent.id, parts: [{ kind: 'text', text: 'hi' }] });
  expect([agent.url, task.kind]).toEqual([expect.stringMatching(/^https:/), 'task']);
  const roundId = await api.negotiation.collect.mutate({
    request: { task_summary: 'echo' },
    deadlineMs: 30_000,
  });
  expect(await api.negotiation.rank.query({ roundId })).toMatchObject([{ accepted: true }]);
});

test('a taken port is named, and a stop tells an open stream why it ends', async () => {
  const { agent, port, post, engine } = await startEdge();
  await expect(serveAgent(agent, { host: '127.0.0.1', port })).rejects.toMatchObject({ code: 'port-taken' });

  const stream = await post(rpcBody('message/stream', sending('slow')));
  await engine.stop();
  expect(await stream.text()).toContain('stopped');
});
