// Calls an agent as a caller with a key of its own.
//
//   node examples/signed-caller.ts          makes caller-key.json, and prints the command that admits it
//   npx skep callers add …                  is that command, which the agent's owner runs
//   node examples/signed-caller.ts http://127.0.0.1:3773 hello
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connectAgent, createCallerKey, resultText } from 'skep/sdk';

const KEY_FILE = 'caller-key.json';
const read = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

if (!existsSync(KEY_FILE)) writeFileSync(KEY_FILE, JSON.stringify(createCallerKey()), { mode: 0o600 });
const { publicKey, privateKey } = read(KEY_FILE);
const [url, text = 'hello'] = process.argv.slice(2);

if (url) {
  const agent = await connectAgent(url, { as: { ...read('caller.json'), privateKey } });
  const task = await agent.ask({ parts: [{ kind: 'text', text }] });
  console.log(resultText(task));
  console.log(`The task is ${task.status.state}, and its result is ${agent.verify(task)}.`);
} else {
  console.log(`npx skep callers add example --public-key ${publicKey} --json > caller.json`);
}
