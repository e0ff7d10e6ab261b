#!/usr/bin/env node
import module from 'node:module';

const OLDEST_NODE = 26;

function refuse(reason: string): void {
  console.error(`skep: ${reason}`);
  process.exitCode = 1;
}

// Checked before anything else loads: on an older Node, the database addon crashes without a word.
if (parseInt(process.versions.node) < OLDEST_NODE) {
  refuse(`Node ${process.versions.node} is too old. Install Node ${OLDEST_NODE} or later.`);
} else {
  module.enableCompileCache();
  // Loading reads SKEP_LIMITS, which may be wrong.
  await import('./program.ts').then(
    ({ main }) => main(process.argv),
    (error: Error) => refuse(error.message),
  );
}
