#!/usr/bin/env node
import module from 'node:module';
import { nodeFault } from '../base/node-version.ts';

function refuse(reason: string): void {
  console.error(`skep: ${reason}`);
  process.exitCode = 1;
}

// Checked before anything else loads: on an older Node, the database addon crashes without a word.
const fault = nodeFault();
if (fault) {
  refuse(fault);
} else {
  module.enableCompileCache();
  // Loading reads SKEP_LIMITS, which may be wrong.
  await import('./program.ts').then(
    ({ main }) => main(process.argv),
    (error: Error) => refuse(error.message),
  );
}
