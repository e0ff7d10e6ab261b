import { extname } from 'node:path';
import { z } from 'zod';
import { LIMITS } from '../../base/limits.ts';
import { nodeScript } from '../../processes/environment.ts';
import { type LaunchOptions, describeExit, launch } from '../../processes/launch.ts';
import { listSkillFiles, resolveSkillFile } from '../../skills/files.ts';
import { type Tool, defineTool } from './tool.ts';

const TIME_LIMIT_MS = 60_000;
const OUTPUT_CHARS = 64 * 1024;

type Interpreter = (file: string, args: string[]) => LaunchOptions;

const INTERPRETERS: Record<string, Interpreter> = {
  '.py': (file, args) => ({
    command: process.platform === 'win32' ? 'py' : 'python3',
    args: ['-B', '-u', '-X', 'utf8', file, ...args],
  }),
  '.sh': (file, args) => ({ command: 'bash', args: [file, ...args] }),
  '.js': nodeScript,
  '.mjs': nodeScript,
  '.cjs': nodeScript,
  '.ts': nodeScript,
};

/** Every file that allowing this skill's scripts lets the model run. */
export async function listScripts(folder: string): Promise<string[]> {
  const { files } = await listSkillFiles(folder, LIMITS.skillFiles);
  return files.map(({ path }) => path).filter((path) => extname(path) in INTERPRETERS);
}

export function runScriptTool(folder: string, timeLimitMs = TIME_LIMIT_MS): Tool {
  return defineTool({
    name: 'run_script',
    description: "Runs one of the skill's Python, shell or JavaScript files and returns what it prints.",
    input: z.object({
      path: z.string().describe("From the skill's list of files."),
      args: z.array(z.string()).optional(),
      stdin: z.string().optional(),
    }),
    async call({ path, args = [], stdin = '' }, { signal }) {
      const file = await resolveSkillFile(folder, path);
      const program = INTERPRETERS[extname(file)]?.(file, args);
      if (!program)
        throw new Error(`${path} is not a script. Use one of ${Object.keys(INTERPRETERS).join(' ')}.`);

      const child = await launch({ ...program, cwd: folder, rawStdout: true, signal });
      let output = '';
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        if (output.length <= OUTPUT_CHARS) output += text;
      });
      child.stdin.end(stdin);
      let late = false;
      const timer = setTimeout(() => {
        late = true;
        void child.stop();
      }, timeLimitMs);
      const exit = await child.exited;
      clearTimeout(timer);

      if (output.length > OUTPUT_CHARS)
        output = `${output.slice(0, OUTPUT_CHARS)}\n[Further output was dropped.]`;
      if (late) throw new Error(`${path} passed its time limit of ${timeLimitMs / 1000} s.`);
      const stderr = child.lastLines();
      if (exit.code !== 0)
        throw new Error([`${path} ${describeExit(exit)}.`, ...stderr, output].join('\n').trim());
      return output || stderr.join('\n');
    },
  });
}
