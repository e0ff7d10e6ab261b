// An agent in one file. Run it with `node examples/shout-agent.ts`, then `npx skep send shout hello`.
import { bindufy, type ChatMessage } from 'skep/sdk';

await bindufy(
  {
    author: 'you@example.com',
    name: 'shout',
    description: 'Says it again, louder.',
    skills: [{ name: 'shout', description: 'Puts a text in capital letters.', tags: ['text', 'capitals'] }],
  },
  async function* (messages: ChatMessage[]) {
    const request = messages.at(-1)?.content.trim();
    if (!request) return yield { state: 'input-required', prompt: 'What shall I shout?' };
    for (const word of request.split(/(?= )/)) yield word.toUpperCase();
  },
);
