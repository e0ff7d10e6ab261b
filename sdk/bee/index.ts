import { CONTRACT } from '../../main/colony/contract.ts';
import { loadSpec } from '../../main/colony/spec-sources.ts';

export { isCompatible as isControlPlaneContractCompatible } from '../../main/colony/contract.ts';
export {
  BeeError,
  ConnectionError,
  ErrorCodes,
  HandshakeError,
  TaskError,
  TimeoutError,
  UnauthorizedError,
  type ErrorCode,
} from '../../main/colony/errors.ts';
export { beeSpecSchema as BeeSpecSchema, type BeeSpec, type BeeSpecInput } from '../../main/colony/spec.ts';
export type { TokenUsage } from '../../main/colony/wire.ts';
export { BeeAgent, type BeeAgentOptions, type BeeStatus } from './bee-agent.ts';
export type { StructuredTaskResult, TaskHandler } from './handlers.ts';
export type { Logger } from './logger.ts';
export type { ModelCaller, ModelOptions, ModelResponse, StreamingModelCaller, ToolCall } from './model.ts';
export { SharedState } from './task-context.ts';
export type { SkillDefinition, TaskContext, TaskMetadata } from './task-context.ts';
export type { ToolDefinition, ToolSchema } from './tools.ts';

export const SpecLoader = { load: loadSpec };

export const CONTROL_PLANE_CONTRACT = CONTRACT;
export const CONTROL_PLANE_CONTRACT_VERSION = CONTRACT.version;
export const CONTROL_PLANE_MIN_COMPATIBLE_VERSION = CONTRACT.min_compatible_version;
export const CONTROL_PLANE_DEPRECATION_WINDOW_DAYS = CONTRACT.deprecation_window_days;

/** The version that a peer speaks, given the one that it names. */
export function resolveControlPlaneContractVersion(version?: string | null): string {
  return version || CONTRACT.version;
}
