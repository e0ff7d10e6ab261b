export {
  CONTRACT as CONTROL_PLANE_CONTRACT,
  isCompatible as isControlPlaneContractCompatible,
} from '../../main/colony/contract.ts';
export { BeeError, ErrorCodes, HandshakeError } from '../../main/colony/errors.ts';
export { beeSpecSchema as BeeSpecSchema, type BeeSpec, type BeeSpecInput } from '../../main/colony/spec.ts';
export type { TokenUsage } from '../../main/colony/wire.ts';
export { BeeAgent, type BeeAgentOptions, type BeeStatus } from './bee-agent.ts';
export type { StructuredTaskResult, TaskHandler } from './handlers.ts';
export type { Logger } from './logger.ts';
export type { ModelCaller, ModelOptions, ModelResponse, StreamingModelCaller, ToolCall } from './model.ts';
export type { SharedState, SkillDefinition, TaskContext, TaskMetadata } from './task-context.ts';
export type { ToolDefinition, ToolSchema } from './tools.ts';
