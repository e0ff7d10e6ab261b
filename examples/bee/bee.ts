// A bee with two capabilities. Drop this folder on Skep, or run it beside a colony:
//   COLONY_TOKEN=$(npx skep colony token) node examples/bee/bee.ts
import { join } from 'node:path';
import { BeeAgent } from 'skep/sdk';
import { z } from 'zod';

const agent = await BeeAgent.fromSpec(join(import.meta.dirname, 'bee.yaml'));

agent.registerTool('split', {
  description: 'Splits a text into words.',
  inputSchema: z.object({ text: z.string() }),
  execute: ({ text }) => text.match(/\S+/g) ?? [],
});

agent.onTask<string, { words: number }>('count_words', async ({ input, tools }) => {
  const { length } = await tools.split({ text: input });
  return { data: { words: length }, summary: `Counted ${length} words.` };
});

agent.onTask<string, string>('shout', ({ input }) => input.toUpperCase());

await agent.join(process.env.QUEEN_URL ?? 'http://127.0.0.1:9009', process.env.COLONY_TOKEN ?? '');
process.once('SIGINT', () => void agent.leave());
