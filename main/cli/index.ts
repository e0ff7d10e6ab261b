#!/usr/bin/env node
import module from 'node:module';

const OLDEST_NODE = 24;

// Checked before anything else loads: on an older Node, the database addon crashes without a word.
if (parseInt(process.versions.node) < OLDEST_NODE) {
  console.error(`skep: Node ${process.versions.node} is too old. Install Node ${OLDEST_NODE} or later.`);
  process.exitCode = 1;
} else {
  module.enableCompileCache();
  const { main } = await import('./program.ts');
  await main(process.argv);
}
