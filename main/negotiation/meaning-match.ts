import type { Embedder } from '../models/embedder.ts';
import type { Skill } from '../skills/skill.ts';

type Vector = readonly number[];

/** Small embedding models read no further than this. */
const EMBEDDED_CHARS = 2_000;
const EMBEDDED_EXAMPLES = 16;

/** Some models put unrelated texts near 0 and others near 0.7. These show where this one puts them. */
const UNRELATED_TEXTS = [
  'The kettle stood on the windowsill.',
  'Her uncle never wore that green scarf.',
  'Gravel crunched under the gate.',
  'They left shortly before the interval.',
];

export interface SkillMeaning {
  profile: Vector;
  examples: Vector[];
  /** The similarity between this skill and text that has nothing to do with it. */
  baseline: number;
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

function cosine(left: Vector, right: Vector): number {
  const dot = (a: Vector, b: Vector): number =>
    a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
  return dot(left, right) / Math.sqrt(dot(left, left) * dot(right, right)) || 0;
}

export async function embedText(embedder: Embedder, text: string): Promise<Vector> {
  const [vector = []] = await embedder.embed([text.slice(0, EMBEDDED_CHARS)]);
  return vector;
}

export async function embedSkill(embedder: Embedder, skill: Skill): Promise<SkillMeaning> {
  const summary = [
    skill.name,
    skill.description,
    skill.tags.join(', '),
    skill.assessment.keywords.join(', '),
  ];
  const texts = [summary.join('\n'), ...UNRELATED_TEXTS, ...skill.examples.slice(0, EMBEDDED_EXAMPLES)];
  const [profile = [], ...rest] = await embedder.embed(texts.map((text) => text.slice(0, EMBEDDED_CHARS)));
  const unrelated = rest.slice(0, UNRELATED_TEXTS.length);
  return {
    profile,
    examples: rest.slice(UNRELATED_TEXTS.length),
    baseline: Math.max(0, mean(unrelated.map((vector) => cosine(profile, vector)))),
  };
}

/** Half the likeness to the skill's own account of itself, and half the likeness to its examples. */
export function similarity({ profile, examples }: SkillMeaning, request: Vector): number {
  const toProfile = cosine(profile, request);
  if (examples.length === 0) return toProfile;
  const toExamples = examples.map((example) => cosine(example, request));
  return mean([toProfile, mean([Math.max(...toExamples), mean(toExamples)])]);
}

/** A similarity on the 0 to 1 scale of `skill_match`. */
export function scoreMeaning({ baseline }: SkillMeaning, likeness: number): number {
  const aboveChance = (likeness - baseline) / (1 - baseline) || 0;
  return Math.min(1, Math.max(0, (aboveChance - 0.1) / 0.45));
}
