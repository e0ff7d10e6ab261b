import type { HostAddress } from '../../main/host/client.ts';

/** Calls a route of the control API that carries files, as the panel does. */
export async function transfer({ url, token }: HostAddress, route: string, init: RequestInit = {}) {
  const headers = { authorization: `Bearer ${token}`, ...init.headers };
  const response = await fetch(`${url}/api/${route}`, { method: 'POST', ...init, headers });
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

export async function upload(address: HostAddress, files: Record<string, string | Uint8Array>) {
  const body = new FormData();
  for (const [path, content] of Object.entries(files))
    body.append(encodeURIComponent(path), new Blob([content]));
  return (await transfer(address, 'upload', { body })).json();
}

export async function exportSkill(address: HostAddress, folder: string) {
  return (await transfer(address, `export?${new URLSearchParams({ folder })}`)).bytes();
}
