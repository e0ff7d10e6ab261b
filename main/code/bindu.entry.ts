// The `bindu` command that a project finds on its PATH, for a copy of Bindu's SDK that is bundled or not run by Node.
// That runs `bindu serve --grpc --grpc-port N` and registers on that port without credentials. This carries that one
// connection to the project's private socket, and then gives the port up: nobody else can follow, and the next
// project can use the same number.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { parseArgs } from 'node:util';
import { messageOf } from '../base/errors.ts';
import { listen } from '../base/listen.ts';
import { CORE_VARIABLE, socketPath } from './socket.ts';

async function serveOnce(): Promise<void> {
  const core = process.env[CORE_VARIABLE];
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { grpc: { type: 'boolean' }, 'grpc-port': { type: 'string', default: '3774' } },
  });
  if (!core || positionals[0] !== 'serve' || !values.grpc)
    throw new Error('Under Skep, "bindu" only does "bindu serve --grpc".');

  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    // The SDK first connects without a word, to see whether the port is open.
    socket.once('data', (first) => {
      if (!server.listening) return void socket.destroy();
      server.close();
      const upstream = connect(socketPath(core));
      upstream.write(first);
      pipeline(socket, upstream, socket, () => undefined);
    });
  });
  await listen(server, '127.0.0.1', Number(values['grpc-port'])).catch((error: unknown) => {
    throw new Error(`${messageOf(error)} The port is the one in the agent's coreAddress.`);
  });
}

await serveOnce().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
