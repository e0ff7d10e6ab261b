// `skep/sdk`. Whatever is heavy loads on first use, and nothing here awaits at the top, so `require` works too.
export type { AgentClient, Outgoing } from '../main/a2a/client/agent-client.ts';
export type { WireTask as Task } from '../main/a2a/wire.ts';
export { SkepError } from '../main/base/errors.ts';
export * from './bee/index.ts';
export { bindufy } from './bindufy.ts';
export { connectAgent, createCallerKey, resultText } from './client.ts';
export type { AdmittedCaller, CallerKey, ConnectOptions } from './client.ts';
export type * from './types.ts';
export * from './negotiation.ts';
