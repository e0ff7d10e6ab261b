// An agent that charges for each task, in test tokens unless a network is named.
// Run it with `node examples/paid-agent.ts 0xYourAddress`. With a wallet that holds some (docs/payments.md),
// `npx skep negotiate "Count the words: one two" --run` pays it.
import { bindufy, type ChatMessage } from 'skep/sdk';

const [payee, network = 'base-sepolia'] = process.argv.slice(2);
if (!payee) throw new Error('Give the address that is paid.');

await bindufy(
  {
    author: 'you@example.com',
    name: 'word-count',
    description: 'Counts words, for a cent.',
    skills: [{ name: 'word-count', description: 'Counts the words in a text.', tags: ['words', 'count'] }],
    execution_cost: { amount: '0.01', network, pay_to_address: payee },
  },
  // This runs only once the payment has settled.
  (messages: ChatMessage[]) => `${messages.at(-1)?.content.match(/\S+/g)?.length ?? 0} words`,
);
