import { randomUUID } from 'node:crypto';

export function post(url: string, method: string, params: unknown, signal?: AbortSignal) {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  return fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body, signal });
}

export async function rpc(url: string, method: string, params: unknown) {
  return (await post(url, method, params)).json();
}

export function sending(text: string, blocking = true) {
  const message = { kind: 'message', role: 'user', messageId: randomUUID(), parts: [{ kind: 'text', text }] };
  return { message, configuration: { blocking } };
}
