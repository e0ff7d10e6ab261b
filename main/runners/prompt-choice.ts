import { SkepError } from '../base/errors.ts';
import { promptBudget } from '../models/budget.ts';
import type { Model } from '../models/model.ts';
import { headOf } from '../models/tokens.ts';
import type { Skill } from '../skills/skill.ts';
import type { RunContext, RunInput } from '../tasks/runner.ts';
import type { Part } from '../tasks/task.ts';

const REQUEST_TOKENS = 500;
const DESCRIPTION_TOKENS = 100;
const MOST_CANDIDATES = 40;

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

/** The skill that `skillId` names, else the model's pick, else the one that shares most words with the request. */
export async function chooseSkill(
  skills: Skill[],
  input: Pick<RunInput, 'messages' | 'metadata'>,
  resolveModel: () => Promise<Model | undefined>,
  context: RunContext,
): Promise<Skill> {
  const named = namedSkill(skills, input);
  if (named) return named;
  const [first, second] = skills;
  if (!first) throw new SkepError('no-skill', 'This agent has no usable skill. Repair or add one.');
  if (!second) return first;

  // The first message decides, so that a reply to the agent's question stays with the same skill.
  const request = headOf((input.messages[0]?.parts ?? []).map(gistOf).join('\n'), REQUEST_TOKENS);
  const ranked = rankByWords(skills, request);
  const [closest = first] = ranked;
  const model = await resolveModel();
  const chosen = (model && (await askModel(model, ranked, request, context))) ?? closest;
  context.emit({ type: 'progress', text: `Using the skill ${chosen.name}.` });
  return chosen;
}

function namedSkill(skills: Skill[], input: Pick<RunInput, 'messages' | 'metadata'>): Skill | undefined {
  const id =
    input.messages.findLast(({ metadata }) => metadata?.skillId)?.metadata?.skillId ?? input.metadata.skillId;
  if (!id) return undefined;
  const skill = skills.find((each) => each.id === id) ?? skills.find((each) => each.name === id);
  if (skill) return skill;
  const known = skills.map((each) => each.id).join(', ');
  throw new SkepError('no-skill', `This agent has no skill ${JSON.stringify(id)}. Use one of: ${known}.`);
}

function gistOf(part: Part): string {
  if (part.kind === 'file') return `[File: ${part.file.name ?? part.file.mimeType ?? 'unnamed'}]`;
  return part.kind === 'text' ? part.text : JSON.stringify(part.data);
}

function wordsOf(text: string): Set<string> {
  const segments = [...segmenter.segment(text.toLowerCase())];
  return new Set(segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment));
}

/** A word counts for less the more skills use it, and double in a name, tag or keyword. */
function rankByWords(skills: Skill[], request: string): Skill[] {
  const entries = skills.map((skill) => {
    const labels = wordsOf([skill.name, ...skill.tags, ...skill.assessment.keywords].join(' '));
    return {
      skill,
      labels,
      words: labels.union(wordsOf([skill.description, ...skill.examples].join(' '))),
      score: 0,
    };
  });
  for (const word of wordsOf(request)) {
    const users = entries.filter(({ words }) => words.has(word));
    for (const user of users) user.score += (user.labels.has(word) ? 2 : 1) / users.length;
  }
  return entries.sort((a, b) => b.score - a.score).map(({ skill }) => skill);
}

async function askModel(
  model: Model,
  ranked: Skill[],
  request: string,
  context: RunContext,
): Promise<Skill | undefined> {
  const fitting = Math.floor((promptBudget(model) - REQUEST_TOKENS) / (DESCRIPTION_TOKENS * 1.5));
  const candidates = ranked.slice(0, Math.min(MOST_CANDIDATES, Math.max(2, fitting)));
  const menu = candidates.map(
    ({ id, description }) => `- ${id}: ${headOf(description.replace(/\s+/g, ' '), DESCRIPTION_TOKENS)}`,
  );
  const instructions = `Choose the skill that best fits the request. Answer as {"skill": "<id>"}.`;
  const { text } = await model.complete(
    {
      messages: [
        { role: 'system', content: [instructions, ...menu].join('\n') },
        { role: 'user', content: request },
      ],
      jsonSchema: {
        type: 'object',
        properties: { skill: { type: 'string', enum: candidates.map(({ id }) => id) } },
        required: ['skill'],
        additionalProperties: false,
      },
    },
    context,
  );
  const answer = /"skill"\s*:\s*"([^"]*)"/.exec(text)?.[1] ?? text.trim();
  return candidates.find(({ id }) => id === answer);
}
