import { z } from 'zod';
import type { ToolDefinition } from '../model.ts';

export interface ToolContext {
  signal: AbortSignal;
  /** How long a result may be. The rest is cut off. */
  maxTokens: number;
}

export interface Tool extends ToolDefinition {
  /** What this throws is shown to the model, which may try again. */
  call(input: Record<string, unknown>, context: ToolContext): Promise<string>;
}

export function defineTool<Input>(tool: {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  call: (input: Input, context: ToolContext) => Promise<string>;
}): Tool {
  const { $schema, ...parameters } = z.toJSONSchema(tool.input, { io: 'input' });
  return {
    name: tool.name,
    description: tool.description,
    parameters,
    async call(input, context) {
      const parsed = tool.input.safeParse(input);
      if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
      return tool.call(parsed.data, context);
    },
  };
}
