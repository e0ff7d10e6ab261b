// The control API's two routes for files. As base64 in tRPC's JSON, a large skill would hold the event loop for seconds.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { zipSkill } from '../../skills/zip.ts';
import type { Host } from '../host.ts';
import { holdersOf } from './skills.ts';

type Transfer = (
  host: Host,
  request: IncomingMessage,
  response: ServerResponse,
  query: URLSearchParams,
) => Promise<void>;

const upload: Transfer = async ({ uploads }, request, response) => {
  const { readUpload } = await import('../../skills/upload.ts');
  const name = uploads.keep(await readUpload(request));
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(name));
};

const exportSkill: Transfer = async (host, _request, response, query) => {
  const folder = query.get('folder') ?? '';
  holdersOf(host, folder);
  const archive = await zipSkill(folder);
  response.writeHead(200, { 'content-type': 'application/zip' }).end(archive);
};

export const TRANSFERS = new Map([
  ['/api/upload', upload],
  ['/api/export', exportSkill],
]);
