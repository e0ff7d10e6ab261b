// Holds the database's one writing connection, and answers each request in the order that it came.
import { parentPort, workerData } from 'node:worker_threads';
import { codeOf, messageOf } from '../../base/errors.ts';
import { Connection } from './connection.ts';
import type { Answer, Request } from './thread.ts';

let connection: Connection | undefined;

function answer(request: Request): Answer {
  const wasInTransaction = connection?.inTransaction;
  try {
    connection ??= new Connection(workerData as string);
    if ('execute' in request) return { result: connection.execute(request.execute) };
    if ('commit' in request) connection.commit(request.commit);
    else connection.close();
    return { result: { rows: [] } };
  } catch (error) {
    const rolledBack = wasInTransaction === true && !connection?.inTransaction;
    return { fault: { message: messageOf(error), code: codeOf(error), rolledBack } };
  }
}

parentPort?.on('message', (request: Request) => parentPort?.postMessage(answer(request)));
