import { type Command, Option } from 'commander';
import { readAtMost } from '../../a2a/http.ts';
import { LIMITS } from '../../base/limits.ts';
import { exportQuiz, type Format, FORMATS } from '../../quiz/export.ts';
import { readGivenFile, writeNewFile } from '../files.ts';
import { type JsonOption, jsonOption, printable } from '../output.ts';

interface QuizCommandOptions extends JsonOption {
  format: Format;
  count?: string;
  difficulty?: string;
  offline?: boolean;
  output?: string;
}

export function addQuizCommand(program: Command): void {
  program
    .command('quiz')
    .summary('make a quiz from a file')
    .description(
      'Make a multiple-choice quiz. It uses the model that SKEP_MODEL_URL or OPENROUTER_API_KEY names, and otherwise the offline writer.',
    )
    .argument('<file>', 'text, Markdown, HTML, PDF or DOCX; - reads standard input')
    .addOption(new Option('--format <format>', 'what to print').choices(FORMATS).default('md'))
    .option('-o, --output <file>', 'save it in a new file')
    .option('-n, --count <n>', 'how many questions, up to 50 (default: 10)')
    .option('--difficulty <level>', 'easy, medium or hard (default: medium)')
    .option('--offline', 'use the offline writer even if a model is named')
    .addOption(jsonOption().conflicts('format'))
    .action(printQuiz);
}

async function printQuiz(
  file: string,
  { format, json, offline, output, ...chosen }: QuizCommandOptions,
): Promise<void> {
  const [
    { documentText },
    { modelFromEnvironment },
    { bundledInstructions },
    { makeQuiz },
    { checkedOptions },
  ] = await Promise.all([
    import('../../documents/document-text.ts'),
    import('../../models/environment.ts'),
    import('../../quiz/bundled-skill.ts'),
    import('../../quiz/make-quiz.ts'),
    import('../../quiz/request.ts'),
  ]);
  const options = checkedOptions(chosen);
  const text = await documentText(
    file === '-'
      ? { bytes: await readAtMost(process.stdin, LIMITS.requestBytes, 'Standard input') }
      : { bytes: await readGivenFile(file), name: file },
  );
  const model = offline ? undefined : await modelFromEnvironment(process.env);
  const quiz = await makeQuiz(
    { ...options, text },
    { model, instructions: model ? await bundledInstructions() : '' },
    { signal: new AbortController().signal, emit: () => undefined },
  );
  const { content } = await exportQuiz(quiz, json ? 'json' : format);
  if (output === undefined) process.stdout.write(printable(content));
  else await writeNewFile(output, content);
}
