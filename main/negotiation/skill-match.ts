import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Embedder } from '../models/embedder.ts';
import type { Skill } from '../skills/skill.ts';
import { type SkillMeaning, embedSkill, embedText, scoreMeaning, similarity } from './meaning-match.ts';
import type { BidRequest } from './request.ts';
import { roundScore } from './score.ts';
import {
  type SkillWording,
  isRuledOut,
  readRequest,
  readSkill,
  requestText,
  scoreWording,
} from './wording-match.ts';
import { isAskingWord, stemsOf } from './words.ts';

/** A score below this is a chance likeness, and the skill does not bid. */
const MATCH_FLOOR = { wording: 0.3, blended: 0.2 };
/** A late bid is no bid. */
const EMBEDDING_PATIENCE_MS = 2_500;

export interface SkillMatch {
  skill: Skill;
  score: number;
  /** Present when embeddings took part. */
  similarity?: number;
  tags: string[];
  capabilities: string[];
}

type Likeness = { similarity: number; score: number };

/** Either sign can carry a bid alone, and both together make it near certain. */
function blend(wording: number, meaning: number): number {
  return 1 - (1 - 0.7 * wording) * (1 - 0.7 * meaning);
}

/** Scores skills against requests, and remembers what it has worked out about each skill. */
export class SkillMatcher {
  readonly #wordings = new WeakMap<Skill, SkillWording>();
  readonly #meanings = new WeakMap<Skill, { label: string; meaning: SkillMeaning }>();
  readonly #log: Pick<Log, 'warn'>;

  constructor(log: Pick<Log, 'warn'>) {
    this.#log = log;
  }

  /** The skills that fit, best first. */
  async match(skills: Skill[], request: BidRequest, embedder?: Embedder): Promise<SkillMatch[]> {
    const asked = readRequest(request);
    const telling = new Set(asked.whole.terms.filter((term) => !isAskingWord(term)));
    const isMentioned = (label: string): boolean => stemsOf(label).some((word) => telling.has(word));
    const eligible = skills.filter((skill) => !isRuledOut(this.#wordingOf(skill), asked));
    const likenesses = embedder ? await this.#compare(eligible, request, embedder) : [];
    return eligible
      .flatMap((skill, index) => {
        const wording = scoreWording(this.#wordingOf(skill), asked);
        const likeness = likenesses[index];
        const score = roundScore(likeness ? blend(wording, likeness.score) : wording);
        if (score < MATCH_FLOOR[likeness ? 'blended' : 'wording']) return [];
        const mentioned = {
          tags: skill.tags.filter(isMentioned),
          capabilities: skill.capabilities.filter(isMentioned),
        };
        return { skill, score, similarity: likeness?.similarity, ...mentioned };
      })
      .sort((a, b) => b.score - a.score);
  }

  #wordingOf(skill: Skill): SkillWording {
    const wording = this.#wordings.get(skill) ?? readSkill(skill);
    this.#wordings.set(skill, wording);
    return wording;
  }

  async #meaningOf(skill: Skill, embedder: Embedder): Promise<SkillMeaning> {
    const known = this.#meanings.get(skill);
    const meaning = known?.label === embedder.label ? known.meaning : await embedSkill(embedder, skill);
    this.#meanings.set(skill, { label: embedder.label, meaning });
    return meaning;
  }

  async #compare(skills: Skill[], request: BidRequest, embedder: Embedder): Promise<Likeness[]> {
    try {
      const [vector, meanings] = await Promise.race([
        Promise.all([
          embedText(embedder, requestText(request)),
          Promise.all(skills.map((skill) => this.#meaningOf(skill, embedder))),
        ]),
        sleep(EMBEDDING_PATIENCE_MS, undefined, { ref: false }).then(() =>
          Promise.reject(new Error('it is too slow.')),
        ),
      ]);
      return meanings.map((meaning) => {
        const likeness = similarity(meaning, vector);
        return { similarity: likeness, score: scoreMeaning(meaning, likeness) };
      });
    } catch (error) {
      this.#log.warn(`Bidding on wording alone, as the embedding model failed: ${messageOf(error)}`);
      return [];
    }
  }
}
