// What a project that Skep runs gets when it imports `@bindu/sdk` or `colony-bee-sdk`.
import { basename } from 'node:path';
import { messageOf } from '../main/base/errors.ts';
import type { SkillDefinition } from '../main/bindu/contract.ts';
import { serveHandler } from './membership.ts';
import { definitionOf } from './registration.ts';
import type { BinduConfig, MessageHandler, RunningAgent, SkillConfig } from './types.ts';

export * from './bee/index.ts';

/** Bindu's SDK lists a folder that it cannot read under the folder's name. */
function lenientDefinitionOf(skill: SkillConfig): Promise<SkillDefinition> {
  return definitionOf(skill, [process.cwd()]).catch((error: unknown) => {
    console.warn(messageOf(error));
    const name = typeof skill === 'string' ? basename(skill) : skill.name;
    return definitionOf({ name, description: name }, []);
  });
}

/** As with Bindu's SDK, nothing in the project can open the agent to unsigned requests. */
export async function bindufy(
  { skills = [], ...config }: BinduConfig,
  handler: MessageHandler,
): Promise<RunningAgent> {
  const request = {
    configJson: JSON.stringify({ ...config, auth: undefined }),
    skills: await Promise.all(skills.map(lenientDefinitionOf)),
  };
  return serveHandler(config, request, handler);
}

/** Bindu's SDK is CommonJS, so a module may take it whole. */
export default { bindufy };
