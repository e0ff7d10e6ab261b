import { stringify } from 'yaml';
import type { Skill } from './skill.ts';

function section(title: string, content: unknown): string[] {
  if (!content || (Array.isArray(content) && content.length === 0)) return [];
  const text = typeof content === 'string' ? content : stringify(content, { lineWidth: 0 });
  return [`## ${title}\n\n${text.trim()}`];
}

/** Instructions for a skill that has no Markdown body, from what its fields say about it. */
export function composeInstructions(
  name: string,
  description: string,
  field: (name: string) => unknown,
): string {
  return [
    `# ${name}`,
    description,
    ...section('Documentation', field('documentation')),
    ...section('Input', field('input_structure')),
    ...section('Output', field('output_format')),
    ...section('Example requests', field('examples')),
  ].join('\n\n');
}

/** The body's first paragraph of prose, or else its first heading. */
export function summarise(body: string): string {
  const blocks = body.split(/\n[ \t]*\n|^(#+ .*)$/m).filter((block: string | undefined) => block?.trim());
  const first = blocks.find((block) => /^\s*[\p{L}\p{N}*_"“]/u.test(block)) ?? blocks[0] ?? '';
  const words = first.replace(/^#+ /, '').replace(/\s+/g, ' ').trim();
  return Array.from(words.slice(0, 600)).slice(0, 300).join('');
}

const ABILITIES = {
  'web access':
    /web_?(search|fetch|scrap)|brows|crawl|captcha|(news|internet)_search|^search(_integration)?$/,
  'live data': /weather|real_?time|live_data|activity_tracking/,
  audio: /^audio\/|transcri|speech|speaker_detection/,
  'images or video': /^(image|video)\/|(image|video)_generation|visuali[sz]ation|(^|_)ocr(_|$)/,
  'running code': /^(bash|shell|execute)\b|code_execution/,
  'changing files': /^(write|edit)\b|form_filling|merge_split/,
  'lasting memory': /^memory(_|$)/,
  'other agents': /multi_agent|orchestration/,
};

export function abilitiesBeyondModel(
  skill: Pick<Skill, 'capabilities' | 'allowedTools' | 'inputModes' | 'outputModes'>,
): string[] {
  const declared = [
    ...skill.capabilities,
    ...skill.allowedTools,
    ...skill.inputModes,
    ...skill.outputModes,
  ].map((name) => name.toLowerCase().replace(/[- ]/g, '_'));
  return Object.entries(ABILITIES)
    .filter(([, pattern]) => declared.some((name) => pattern.test(name)))
    .map(([ability]) => ability);
}
