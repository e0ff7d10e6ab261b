import { LIMITS } from '../base/limits.ts';
import type { Skill } from '../skills/skill.ts';
import type { BidRequest } from './request.ts';
import { isAskingWord, isMediumWord, phraseOf, stemsOf, termsOf } from './words.ts';

// An agent bids alone, so a score cannot lean on which words are rare among its rivals.
// These constants were tuned on the development sets that docs/negotiation.md describes.

/** How strongly one mention ties a word to the skill. Mentions add up like independent chances. */
const STRENGTH = { name: 0.7, tag: 0.6, keyword: 0.5, description: 0.5, capability: 0.4, example: 0.2 };
const ASKING_WORD_WEIGHT = 0.25;
const PHRASE_EVIDENCE = 0.5;
/** Words past these are the material to work on, and would match any skill by chance. */
const TERMS_READ = 30;

export interface SkillWording {
  strengths: Map<string, number>;
  /** The words of its name, tags and keywords. A word such as "PDF" tells only when it is one of them. */
  subjects: Set<string>;
  /** Divides the evidence, so that a wordy skill does not win by naming everything. */
  breadth: number;
  /** Several-word keywords, tags and complexity indicators, and specialisations, each with its evidence. */
  phrases: Map<string, number>;
  antiPatterns: string[];
}

interface Passage {
  terms: string[];
  phrase: string;
}

export interface RequestWording {
  whole: Passage;
  /** The first clause, which in "Make a quiz from this: …" is all that says what to do. */
  opening: Passage;
}

/** Descriptions often end by naming what the skill is not for. */
const EXCLUSION = /\b(?:do not|don't|never) (?:use|trigger)\b[^\n]*?(?:\.\s|\n|$)/gi;

export function readSkill({
  name,
  description,
  tags,
  capabilities,
  examples,
  assessment,
}: Skill): SkillWording {
  const indicators = Object.values(assessment.complexityIndicators).flat();
  const strengths = new Map<string, number>();
  const mention = (strength: number, texts: string[]): void => {
    for (const term of termsOf(texts.flatMap(stemsOf))) {
      strengths.set(term, 1 - (1 - (strengths.get(term) ?? 0)) * (1 - strength));
    }
  };
  mention(STRENGTH.name, [name]);
  mention(STRENGTH.tag, tags);
  mention(STRENGTH.keyword, assessment.keywords);
  const subjects = new Set(strengths.keys());
  mention(STRENGTH.description, [description.replace(EXCLUSION, ' ')]);
  mention(STRENGTH.capability, capabilities);
  mention(
    STRENGTH.capability,
    assessment.specializations.map(({ domain }) => domain),
  );
  mention(STRENGTH.example, indicators);
  for (const example of examples) mention(STRENGTH.example, [example]);

  const phrases = new Map<string, number>();
  for (const stems of [...assessment.keywords, ...tags, ...indicators].map(stemsOf)) {
    if (stems.length > 1) phrases.set(phraseOf(stems), PHRASE_EVIDENCE);
  }
  for (const { domain, confidenceBoost } of assessment.specializations) {
    const phrase = phraseOf(stemsOf(domain));
    phrases.set(phrase, (phrases.get(phrase) ?? 0) + Math.max(confidenceBoost, 0));
  }

  const mass = strengths.values().reduce((sum, strength) => sum + strength ** 2, 0);
  return {
    strengths,
    subjects,
    breadth: (Math.max(mass, 5) / 10) ** 0.35,
    phrases,
    antiPatterns: assessment.antiPatterns
      .map(stemsOf)
      .filter((stems) => stems.length > 0)
      .map(phraseOf),
  };
}

export function requestText({ task_summary, task_details = '' }: BidRequest): string {
  return `${task_summary}\n${task_details.slice(0, LIMITS.negotiationSummaryChars)}`.trim();
}

export function readRequest(request: BidRequest): RequestWording {
  const passage = (text: string): Passage => {
    const stems = stemsOf(text);
    return { terms: termsOf(stems).slice(0, TERMS_READ), phrase: phraseOf(stems) };
  };
  // Normalising can lengthen a text eighteenfold, so it comes before the cut.
  const text = requestText(request)
    .normalize('NFKC')
    .slice(0, 2 * LIMITS.negotiationSummaryChars);
  const [opening = text] = text.split(/[:.?!]\s|[\n。]|(?<=\p{sc=Han})[:?!]/u, 1);
  return { whole: passage(text), opening: passage(opening) };
}

export function isRuledOut(skill: SkillWording, request: RequestWording): boolean {
  return skill.antiPatterns.some((pattern) => request.whole.phrase.includes(pattern));
}

function scorePassage(skill: SkillWording, { terms, phrase }: Passage): number {
  let length = 0;
  let telling = 0;
  let asking = 0;
  for (const term of terms) {
    const strength = skill.strengths.get(term) ?? 0;
    if (isAskingWord(term) || (isMediumWord(term) && !skill.subjects.has(term))) {
      length += ASKING_WORD_WEIGHT;
      asking += ASKING_WORD_WEIGHT * strength;
    } else {
      length += 1;
      telling += strength;
    }
  }
  for (const [known, evidence] of skill.phrases) if (phrase.includes(known)) telling += evidence;
  if (telling === 0) return 0;
  return 1 - Math.exp((-1.5 * (telling + asking)) / Math.sqrt(Math.max(length, 1)) / skill.breadth);
}

/** From 0, when no telling word is shared, towards 1. */
export function scoreWording(skill: SkillWording, request: RequestWording): number {
  return Math.max(scorePassage(skill, request.whole), scorePassage(skill, request.opening));
}
