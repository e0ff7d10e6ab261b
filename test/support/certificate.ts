import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { TestContext } from 'vitest';
import { findProgram, need } from './programs.ts';
import { scratchFolder } from './scratch.ts';

const REQUEST =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem';

/** A self-signed certificate for 127.0.0.1, with its key. */
export function certificate(context: TestContext, folder = scratchFolder()) {
  const openssl = need(context, findProgram('openssl'), 'Install openssl.');
  execFileSync(openssl, REQUEST.split(' '), { cwd: folder, stdio: 'ignore' });
  return { certFile: join(folder, 'cert.pem'), keyFile: join(folder, 'key.pem') };
}
