import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../base/errors.ts';
import type { KeychainReply, KeychainRequest } from './keychain.ts';

async function serve({ account, secret }: KeychainRequest): Promise<KeychainReply> {
  try {
    const { Entry } = await import('@napi-rs/keyring');
    // Unpinned, Linux falls back to the kernel keyring, which a reboot empties.
    const entry = new Entry('Skep', account, { linux: { store: 'secret-service' } });
    if (secret !== undefined) entry.setPassword(secret);
    return { secret: entry.getPassword() };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

// The keychain call can block its thread for good. The main thread stays free to notice the parent's end.
if (isMainThread) {
  const die = (): void => void process.kill(process.pid, 'SIGKILL');
  process.once('disconnect', die);
  process.once('message', (request) => {
    new Worker(new URL(import.meta.url), { workerData: request }).once('message', (reply) =>
      process.send?.(reply),
    );
  });
} else {
  parentPort?.postMessage(await serve(workerData as KeychainRequest));
}
