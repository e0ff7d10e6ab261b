import { detectLanguage } from './detect-language.ts';
import type { Language } from './offline/language.ts';
import { type OfflineJob, writeOffline } from './offline/writer.ts';
import { passagesOf, type Reading } from './passages.ts';
import type { Draft } from './quiz.ts';
import { type Block, readSource } from './source.ts';

export interface StudyJob extends OfflineJob {
  text: string;
  /** Present when a model will write the questions. */
  forModel?: { maxPassageChars?: number };
}

export interface Study {
  title?: string;
  language?: string;
  /** For a model. */
  reading?: Reading;
  /** From the offline writer, if it knows the language. */
  drafts?: Draft[];
}

const LANGUAGES: Record<string, () => Promise<Language>> = {
  en: async () => (await import('./offline/english.ts')).english,
  zh: async () => (await import('./offline/chinese.ts')).chinese,
};

/** All the work on a text that grows with its length. */
export default async function study(job: StudyJob): Promise<Study> {
  const source = readSource(job.text);
  const facts = { title: source.title, language: detectLanguage(source.blocks) };
  const { near, forModel } = job;
  if (forModel) {
    const blocks = near ? around(source.blocks, near) : source.blocks;
    return { ...facts, reading: passagesOf(blocks, job.count, forModel.maxPassageChars) };
  }
  const language = await LANGUAGES[facts.language ?? 'en']?.();
  return { ...facts, drafts: language && writeOffline(source, language, job) };
}

function around(blocks: Block[], quote: string): Block[] {
  const index = blocks.findIndex(({ text }) => text.includes(quote));
  return index < 0 ? blocks : blocks.slice(Math.max(0, index - 1), index + 2);
}
