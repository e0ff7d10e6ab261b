import { createServer, request } from 'node:http';
import { createTRPCClient, createWSClient, wsLink } from '@trpc/client';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../main/base/listen.ts';
import type { AppRouter } from '../../main/host/api/router.ts';
import { findRunningHost } from '../../main/host/discovery.ts';
import { startHost } from '../support/host.ts';

function statusOf(url: string, headers: Record<string, string>) {
  return new Promise((resolve, reject) => {
    request(url, { headers }, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end();
  });
}

test('the control API needs the token, and refuses other sites even with it', async () => {
  const { url, token } = (await startHost()).address;
  const authorization = `Bearer ${token}`;
  const list = `${url}/api/agents.list`;
  expect(await statusOf(list, { authorization })).toBe(200);
  expect(await statusOf(list, {})).toBe(401);
  expect(await statusOf(list, { authorization: 'Bearer guess' })).toBe(401);
  expect(await statusOf(list, { authorization, origin: 'https://site.example' })).toBe(403);
  expect(await statusOf(list, { authorization, host: 'site.example' })).toBe(403);
});

test('the panel is served under a strict content security policy', async () => {
  const page = await fetch((await startHost()).ready.panel);
  expect(page.headers.get('content-security-policy')).toMatch(
    /^default-src 'self';.*frame-ancestors 'none'$/,
  );
});

test('a subscription needs the token and hears of changes', async () => {
  const { api, address } = await startHost();
  const subscribe = (token: string) => {
    const heard: string[] = [];
    const client = createWSClient({
      url: `${address.url.replace('http', 'ws')}/api`,
      connectionParams: { token },
    });
    onTestFinished(() => client.close());
    createTRPCClient<AppRouter>({ links: [wsLink({ client })] }).host.changes.subscribe(undefined, {
      onData: (topics) => heard.push('batch', ...topics),
    });
    return heard;
  };
  const [stranger, owner] = [subscribe('guess'), subscribe(address.token)];
  await expect.poll(() => owner).toContain('batch');
  await api.agents.addBundled.mutate({ skill: 'echo' });
  await expect.poll(() => owner).toContain('agents');
  expect(stranger).toEqual([]);
});

test("a program that took a dead host's port never gets its token", async () => {
  const { home, address, close } = await startHost();
  expect(await findRunningHost(home)).toEqual(address);
  await close();

  const seen: string[] = [];
  const stranger = createServer((incoming, response) => {
    seen.push(incoming.url + incoming.rawHeaders.join());
    response.setHeader('connection', 'close').end('ok');
  });
  onTestFinished(() => void stranger.close());
  await listen(stranger, '127.0.0.1', Number(new URL(address.url).port));
  await expect.poll(async () => [await findRunningHost(home), seen.length > 0]).toEqual([undefined, true]);
  expect(seen.join()).not.toContain(address.token);
  expect((await startHost({ home })).address.token).not.toBe(address.token);
});
