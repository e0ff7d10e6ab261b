import { z } from 'zod';
import { zodToJsonSchema } from 'zod-to-json-schema';
import { BeeError, ErrorCodes } from '../../main/colony/errors.ts';

/** A schema of Zod 3 or Zod 4. */
interface Schema<Value> {
  safeParseAsync(
    value: unknown,
  ): Promise<
    | { success: true; data: Value }
    | { success: false; error: { issues: { path: PropertyKey[]; message: string }[] } }
  >;
}

/** What a tool, a skill or a model takes or gives where no schema says. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- callers could otherwise use nothing without a cast
export type Untyped = any;

export type ToolFunction<Input = Untyped, Output = unknown> = (input: Input) => Output | Promise<Output>;

export interface ToolDefinition<Input = Untyped, Output = unknown> {
  description?: string;
  inputSchema?: Schema<Input>;
  outputSchema?: Schema<unknown>;
  execute: ToolFunction<Input, Output>;
}

/** As OpenAI's function calling and Anthropic's tool use describe a tool. */
export interface ToolSchema {
  name: string;
  description?: string;
  parameters: { type: 'object'; properties: Record<string, unknown>; required?: string[] };
}

export function schemaOf(name: string, { description, inputSchema }: ToolDefinition): ToolSchema {
  const { $schema, ...parameters } = inputSchema
    ? jsonSchemaOf(inputSchema)
    : ({} as Record<string, unknown>);
  return {
    name,
    ...(description && { description }),
    parameters: { type: 'object', properties: {}, ...parameters },
  };
}

function jsonSchemaOf(schema: object): Record<string, unknown> {
  return '_zod' in schema
    ? z.toJSONSchema(schema as z.ZodType, { io: 'input', unrepresentable: 'any' })
    : zodToJsonSchema(schema as Parameters<typeof zodToJsonSchema>[0], { $refStrategy: 'root' });
}

async function checked(
  schema: Schema<unknown> | undefined,
  value: unknown,
  subject: string,
): Promise<unknown> {
  if (!schema) return value;
  const result = await schema.safeParseAsync(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    [path.join('.'), message].filter(Boolean).join(': '),
  );
  throw new BeeError(`${subject} is not valid. ${faults.join('; ')}.`, ErrorCodes.ERR_VALIDATION);
}

export async function callTool(name: string, tool: ToolDefinition, input: unknown): Promise<unknown> {
  const output = await tool.execute(await checked(tool.inputSchema, input, `The input of the tool ${name}`));
  return checked(tool.outputSchema, output, `The output of the tool ${name}`);
}
