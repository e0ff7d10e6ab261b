// A2A 1.0 and 0.3, over JSON-RPC or HTTP+JSON, through the official client.
import {
  AgentCard,
  CancelTaskRequest,
  GetTaskRequest,
  SendMessageRequest,
  SendMessageResponse,
  StreamResponse,
  SubscribeToTaskRequest,
  Task,
} from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import { fromV1Event, toV1Message } from '../dialects/v1-json.ts';
import type { WireEvent, WireMessage } from '../wire.ts';
import type { Line } from './line.ts';
import type { AgentProfile } from './profile.ts';
import { readReply } from './replies.ts';
import type { Transport } from './transport.ts';

const readTask = (task: Task): WireEvent => readReply(fromV1Event({ task: Task.toJSON(task) }));

async function* readStream(events: AsyncIterable<StreamResponse>): AsyncGenerator<WireEvent> {
  for await (const event of events) yield readReply(fromV1Event(StreamResponse.toJSON(event)));
}

function requestFor(message: WireMessage, configuration: object): SendMessageRequest {
  return SendMessageRequest.fromJSON({ message: toV1Message(message), configuration });
}

export async function standardTransport(profile: AgentProfile, line: Line): Promise<Transport> {
  const options = { fetchImpl: line.fetch, legacyCompat: { enabled: true } };
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
  });
  const { endpoint: url, binding: protocolBinding, dialect: protocolVersion, tenant, streaming } = profile;
  const client = await factory.createFromAgentCard(
    AgentCard.fromJSON({
      supportedInterfaces: [{ url, protocolBinding, protocolVersion, tenant }],
      capabilities: { streaming },
    }),
  );
  const streams: Transport['streams'] = {
    // The official client takes no event above 4 MiB, so the first must not echo a large attachment.
    send: (message, signal) =>
      readStream(client.sendMessageStream(requestFor(message, { historyLength: 0 }), { signal })),
    subscribe: (id, signal) =>
      readStream(client.resubscribeTask(SubscribeToTaskRequest.fromJSON({ id }), { signal })),
  };
  return {
    async send(message, signal) {
      const value = await client.sendMessage(requestFor(message, { returnImmediately: true }), { signal });
      if (!('messageId' in value)) return readTask(value);
      return readReply(fromV1Event(SendMessageResponse.toJSON({ payload: { $case: 'message', value } })));
    },
    get: async (id, signal) => readTask(await client.getTask(GetTaskRequest.fromJSON({ id }), { signal })),
    cancel: async (id) => readTask(await client.cancelTask(CancelTaskRequest.fromJSON({ id }))),
    streams: streaming ? streams : undefined,
  };
}
