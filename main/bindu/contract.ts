// The types of proto/bindu.proto. A field that its sender left out arrives as its empty value.

export interface SkillDefinition {
  name: string;
  description: string;
  tags: string[];
  inputModes: string[];
  outputModes: string[];
  version: string;
  author: string;
  rawContent: string;
  format: string;
}

export interface ChatMessage {
  role: string;
  content: string;
}

export interface HandleRequest {
  messages: ChatMessage[];
  taskId: string;
  contextId: string;
}

export interface HandleResponse {
  content: string;
  state: string;
  prompt: string;
  isFinal: boolean;
  metadata: Record<string, string>;
}

export interface Capabilities {
  name: string;
  description: string;
  version: string;
  supportsStreaming: boolean;
  skills: SkillDefinition[];
}

/** Each call's request and response. `stream` marks a call with many responses. */
export interface Services {
  BinduService: {
    RegisterAgent: {
      request: { configJson: string; skills: SkillDefinition[]; grpcCallbackAddress: string };
      response: { success: boolean; agentId: string; did: string; agentUrl: string; error: string };
    };
    Heartbeat: {
      request: { agentId: string; timestamp: number };
      response: { acknowledged: boolean; serverTimestamp: number };
    };
    UnregisterAgent: { request: { agentId: string }; response: { success: boolean; error: string } };
  };
  AgentHandler: {
    HandleMessages: { request: HandleRequest; response: HandleResponse };
    HandleMessagesStream: { request: HandleRequest; response: HandleResponse; stream: true };
    GetCapabilities: { request: object; response: Capabilities };
    HealthCheck: { request: object; response: { healthy: boolean; message: string } };
  };
}
