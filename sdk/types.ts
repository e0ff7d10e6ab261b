export interface ChatMessage {
  /** `user` or `assistant`. */
  role: string;
  content: string;
}

export interface HandlerContext {
  /** Fires when the task is cancelled or passes its time limit, and when the agent stops. */
  signal: AbortSignal;
  taskId: string;
  contextId: string;
}

export interface HandlerResponse {
  content?: string;
  /** Without one, `content` is the result. The first two wait for the caller's next message. */
  state?: 'input-required' | 'auth-required' | 'rejected';
  /** The question for the caller, or the reason for a rejection. */
  prompt?: string;
  /** Joins the result's artifact. */
  metadata?: Record<string, string>;
}

/** An iterable streams its strings. An object ends it. */
export type HandlerResult = string | HandlerResponse | AsyncIterable<string | HandlerResponse>;

/** Gets the conversation, with the request last. What it throws fails the task, and the caller reads the message. */
export type MessageHandler = (
  messages: ChatMessage[],
  context: HandlerContext,
) => HandlerResult | Promise<HandlerResult>;

export interface InlineSkill {
  name: string;
  description: string;
  tags?: string[];
  input_modes?: string[];
  output_modes?: string[];
  version?: string;
  author?: string;
}

/** A skill's folder, relative to the file that calls `bindufy` or else to the working folder; or the skill itself. */
export type SkillConfig = string | InlineSkill;

export interface ExecutionCost {
  /** In whole tokens, such as "0.01". */
  amount: string;
  token?: string;
  network?: string;
  pay_to_address: string;
}

export interface BinduConfig {
  /** With `name`, it picks the agent: the same two get the same DID, key and history every time. */
  author: string;
  name: string;
  description?: string;
  version?: string;
  deployment?: {
    /** Gives the port, where 0 is any free one. `localhost` keeps the agent on this computer. */
    url?: string;
    cors_origins?: string[];
    /** Has no effect: Skep opens no tunnel. */
    expose?: boolean;
    protocol_version?: string;
  };
  skills?: SkillConfig[];
  /** Streams and webhooks are offered unless they are turned off here. */
  capabilities?: { streaming?: boolean; push_notifications?: boolean; state_transition_history?: boolean };
  execution_cost?: ExecutionCost | ExecutionCost[];
  /** `enabled: false` takes unsigned requests from this computer. `AUTH__ENABLED` says the same, and wins. */
  auth?: { enabled: boolean };
  /** Receives the lines that would go to the console. */
  log?: (line: string) => void;

  // Accepted so that a configuration written for Bindu's SDK compiles. None has any effect.
  coreAddress?: string;
  callbackPort?: number;
  kind?: 'agent' | 'team' | 'workflow';
  extra_metadata?: Record<string, string>;
  debug_mode?: boolean;
  telemetry?: boolean;
  num_history_sessions?: number;
}

export interface RunningAgent {
  readonly agentId: string;
  readonly did: string;
  readonly agentUrl: string;
  /** Closes the agent's port and lets go of everything, so that the program can end. Stopping twice is harmless. */
  stop(): Promise<void>;
}
