import { z } from 'zod';
import { readSkillFile } from '../../skills/files.ts';
import { headOf } from '../tokens.ts';
import { type Tool, defineTool } from './tool.ts';

const NOTE_TOKENS = 30;

export function readFileTool(folder: string): Tool {
  return defineTool({
    name: 'read_file',
    description: "Reads one of the skill's text files.",
    input: z.object({
      path: z.string().describe("From the skill's list of files."),
      offset: z.number().min(0).optional().describe('Where to go on from, in a long file.'),
    }),
    async call({ path, offset = 0 }, { maxTokens }) {
      const rest = (await readSkillFile(folder, path)).slice(offset);
      const page = headOf(rest, maxTokens - NOTE_TOKENS);
      return page === rest ? page : `${page}\n\n[The file goes on at offset ${offset + page.length}.]`;
    },
  });
}
