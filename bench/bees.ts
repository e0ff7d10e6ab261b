import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';

const BEE = `import { BeeAgent } from 'skep/sdk';
  await BeeAgent.fromEnv().onTask('echo', ({ input }) => input).join(process.env.QUEEN_URL, process.env.COLONY_TOKEN);`;

/** Three equal bees, each a process of its own, that take signed dispatches. */
export function startEchoBees(QUEEN_URL: string, COLONY_TOKEN: string) {
  const bees = ['a', 'b', 'c'].map((BEE_NAME) =>
    spawn(process.execPath, ['--input-type=module', '--eval', BEE], {
      stdio: 'ignore',
      env: {
        BEE_NAME,
        BEE_CAPABILITIES: 'echo',
        BEE_MAX_CONCURRENT: '2',
        BEE_ENDPOINT_AUTH_TYPE: 'hmac',
        BEE_ENDPOINT_AUTH_SECRET: randomUUID(),
        QUEEN_URL,
        COLONY_TOKEN,
      },
    }),
  );
  return { count: bees.length, [Symbol.dispose]: () => bees.forEach((bee) => bee.kill()) };
}
