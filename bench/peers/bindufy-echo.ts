import { bindufy } from 'skep/sdk';

await bindufy(
  { author: 'bench@example.com', name: 'code-echo', deployment: { url: process.argv[2]! } },
  (messages) => messages.at(-1)!.content,
);
