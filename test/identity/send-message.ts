import { randomUUID } from 'node:crypto';

/** One blocking `message/send`, with the headers that `authorize` makes for its body. */
export async function sendMessage(url: string, authorize: (body: string) => Record<string, string>) {
  const message = {
    kind: 'message',
    role: 'user',
    messageId: randomUUID(),
    parts: [{ kind: 'text', text: '你好' }],
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'message/send', params: { message } });
  const headers = { 'content-type': 'application/json', ...authorize(body) };
  const response = await fetch(url, { method: 'POST', headers, body });
  return { status: response.status, ...(await response.json()) };
}
