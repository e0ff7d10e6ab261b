// A host whose agent takes a fixed time over each task, as one that waits for a model does. It prints the agent's URL.
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../main/base/package-path.ts';
import { serve } from '../../main/host/serve.ts';
import { echoRunner } from '../../main/runners/echo.ts';
import type { Runner } from '../../main/tasks/runner.ts';

const [url = '', slots, delayMs] = process.argv.slice(2);
const runner: Runner = {
  run: (input, context) => sleep(Number(delayMs)).then(() => echoRunner.run(input, context)),
};

const { host, ready } = await serve({
  home: process.env.SKEP_HOME!,
  env: process.env,
  folders: [packagePath('skills', 'echo')],
  cluster: { url, slots: Number(slots) },
  port: 0,
  overrides: { auth: 'open', maxConcurrent: 1000 },
  prepare: async ({ features }) => void features.push(() => ({ runner })),
});
console.log(ready.agents[0]!.url);
process.stdin.on('close', () => void host[Symbol.asyncDispose]()).resume();
