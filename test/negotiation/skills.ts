import { stringify } from 'yaml';
import { loadSkill } from '../../main/skills/load.ts';
import { scratchFolder } from '../support/scratch.ts';

export const QUIZ = {
  id: 'quiz-v1',
  name: 'quiz-maker',
  description: 'Writes multiple-choice quizzes that test a reader on a text.',
  tags: ['education', 'assessment'],
  input_modes: ['text/plain', 'application/json'],
  output_modes: ['text/plain'],
  allowed_tools: ['Read'],
  examples: ['Make a quiz from this chapter', 'Ten exam questions on these lecture notes'],
  capabilities_detail: { quiz_generation: { supported: true } },
  performance: { avg_processing_time_ms: 5000 },
  assessment: {
    keywords: ['quiz', 'exam', 'questions', 'generate'],
    anti_patterns: ['image generation', 'art'],
    specializations: [{ domain: 'biology', confidence_boost: 0.4 }],
    complexity_indicators: { simple: ['check my understanding'] },
  },
};

export const INVOICES = {
  name: 'invoice-reader',
  description: 'Extracts tables and totals from PDF invoices. Do not use for slides.',
  tags: ['pdf', 'tables'],
  input_modes: ['application/pdf', 'text/plain'],
  output_modes: ['application/json'],
  performance: { avg_processing_time_ms: 2000 },
};

export const TRANSLATOR = {
  name: '技术翻译',
  description: '把技术文档翻译成英文或中文，保留术语和格式。',
  tags: ['翻译', '文档'],
};

export function skillFolder(fields: object) {
  return scratchFolder({ 'skill.yaml': stringify({ runner: 'echo', ...fields }) });
}

export async function skillOf(fields: object) {
  return (await loadSkill(skillFolder(fields))).skill!;
}
