// The practical limit: one signature and one synced, grouped commit for each task, and nothing else.
import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { createServer, type ServerResponse } from 'node:http';
import Sqlite from 'better-sqlite3';

const { privateKey } = generateKeyPairSync('ed25519');
const database = new Sqlite('tasks.db');
database.exec('pragma journal_mode = WAL; pragma synchronous = FULL; create table tasks (reply text)');
const insert = database.prepare('insert into tasks values (?)');
let waiting: { reply: string; response: ServerResponse }[] = [];

function commit() {
  const batch = waiting;
  waiting = [];
  database.transaction(() => batch.forEach(({ reply }) => insert.run(reply)))();
  for (const { reply, response } of batch) response.end(reply);
}

function replyTo(body: string) {
  const { id, params } = JSON.parse(body);
  const { parts } = params.message;
  const signature = sign(null, Buffer.from(parts[0].text), privateKey).toString('base64');
  const task = {
    id: randomUUID(),
    status: { state: 'TASK_STATE_COMPLETED' },
    history: [params.message],
    artifacts: [{ parts, metadata: { signature } }],
  };
  return JSON.stringify({ jsonrpc: '2.0', id, result: { task } });
}

createServer((request, response) => {
  let body = '';
  request.setEncoding('utf8').on('data', (chunk) => (body += chunk));
  request.on('end', () => {
    if (waiting.push({ reply: replyTo(body), response }) === 1) setImmediate(commit);
  });
}).listen(Number(process.argv[2]), '127.0.0.1');
