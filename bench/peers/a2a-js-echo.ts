// The peer: an echo agent on @a2a-js/sdk's default handler, with Express and the in-memory store.
import { AgentCard, Task } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { UserBuilder, jsonRpcHandler } from '@a2a-js/sdk/server/express';
import express from 'express';

const port = Number(process.argv[2]);
const card = AgentCard.fromJSON({
  name: 'echo',
  supportedInterfaces: [
    { url: `http://127.0.0.1:${port}/`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
  ],
  capabilities: {},
});

// One event with the finished task is the least work that this handler can be given.
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), {
  async execute({ taskId, contextId, userMessage }, bus) {
    const task = Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_COMPLETED' } });
    const artifact = {
      artifactId: taskId,
      name: 'result',
      description: '',
      parts: userMessage.parts,
      metadata: undefined,
      extensions: [],
    };
    bus.publish(AgentEvent.task({ ...task, history: [userMessage], artifacts: [artifact] }));
    bus.finished();
  },
  async cancelTask() {},
});

express()
  .use(jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }))
  .listen(port, '127.0.0.1');
