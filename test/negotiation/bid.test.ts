import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { bidSchema, calculateBid, type Bidder } from '../../main/negotiation/bid.ts';
import { bidRequestSchema } from '../../main/negotiation/request.ts';
import { packagePath } from '../../main/base/package-path.ts';
import type { Embedder } from '../../main/models/embedder.ts';
import { SkillMatcher } from '../../main/negotiation/skill-match.ts';
import { loadSkill } from '../../main/skills/load.ts';
import BINDU_REPLIES from './bindu-replies.json' with { type: 'json' };
import { INVOICES, QUIZ, TRANSLATOR, skillOf } from './skills.ts';

const IDLE = { active: 0, paused: 0, concurrency: 2 };
const ASK = { task_summary: 'Generate a quiz about photosynthesis' };
const priced = (amount: string) => ({
  price: { amount, token: 'USDC', network: 'base-sepolia', accepts: [] },
});
const warn = vi.fn();

async function bid(body: object, bidder: Partial<Bidder> = {}, embedder?: Embedder) {
  const { skills = [await skillOf(QUIZ)] } = bidder;
  const request = bidRequestSchema.parse({ ...ASK, ...body });
  const matches = await new SkillMatcher({ warn }).match(skills, request, embedder);
  return JSON.parse(JSON.stringify(calculateBid({ workload: IDLE, ...bidder, skills }, request, matches)));
}

describe("Bindu's reply", () => {
  // Recorded from Bindu 2026.36.7, for a quiz skill with the formats and the declared time of QUIZ.
  test.for(BINDU_REPLIES)('is matched in all but skill_match (%#)', async ({ request, reply: theirs }) => {
    const skill = await skillOf({
      ...QUIZ,
      capabilities_detail: { quiz_generation: {}, assessment_creation: {} },
    });
    const ours = await bid(request, { skills: [skill] });
    expect(Object.keys(ours).sort()).toEqual(Object.keys(theirs).sort());
    if (!theirs.subscores?.skill_match) return expect(ours).toEqual(theirs);

    const match = ours.subscores.skill_match;
    const weight = request.weights?.skill_match ?? 0.55;
    expect(ours).toEqual({
      ...theirs,
      score: expect.closeTo(theirs.score + weight * (match - theirs.subscores.skill_match), 3),
      // A match above 0.3 earns a tenth more.
      confidence: expect.closeTo(theirs.confidence + (theirs.subscores.skill_match > 0.3 ? 0 : 0.1)),
      subscores: { ...theirs.subscores, skill_match: match },
      skill_matches: [
        { ...theirs.skill_matches![0], skill_id: QUIZ.id, skill_name: QUIZ.name, score: match },
      ],
    });
  });

  test('has these fields when the task fits', async () => {
    const reply = await bid({ max_latency_ms: 10_000, output_mime_types: ['text/plain'] });
    const match = reply.subscores.skill_match;
    expect(reply).toEqual({
      accepted: true,
      score: expect.closeTo(0.55 * match + 0.2 + 0.15 * 0.5 + 0.05 + 0.05, 3),
      confidence: 1,
      skill_matches: [
        {
          skill_id: 'quiz-v1',
          skill_name: 'quiz-maker',
          score: match,
          reasons: ['capabilities: quiz_generation'],
        },
      ],
      matched_capabilities: ['quiz_generation'],
      latency_estimate_ms: 5000,
      queue_depth: 0,
      subscores: { skill_match: match, io_compatibility: 1, performance: 0.5, load: 1, cost: 1 },
    });
  });

  test.for(['Book a flight to Paris', 'quiz with image generation', 'Generate a poem', '?'])(
    'refuses "%s"',
    async (task_summary) => {
      expect(await bid({ task_summary })).toEqual({
        accepted: false,
        score: 0.45,
        confidence: 0.6,
        rejection_reason: 'score_below_threshold',
        queue_depth: 0,
        subscores: { skill_match: 0, io_compatibility: 1, performance: 1, load: 1, cost: 1 },
      });
    },
  );

  test.for([
    [{}, { skills: [] }, { confidence: 1, rejection_reason: 'no_skills_advertised' }],
    [
      { input_mime_types: ['image/png'], required_tools: ['web'] },
      {},
      { confidence: 1, rejection_reason: 'input_mime_unsupported' },
    ],
    [
      { output_mime_types: ['application/json'] },
      {},
      { confidence: 1, rejection_reason: 'output_mime_unsupported' },
    ],
    [{ required_tools: ['Read', 'web'] }, {}, { confidence: 1, rejection_reason: 'required_tool_missing' }],
    [{ forbidden_tools: ['Read'] }, {}, { confidence: 1, rejection_reason: 'forbidden_tool_present' }],
    [
      { max_cost_amount: '0.009999' },
      priced('0.01'),
      { confidence: 0.9, rejection_reason: 'cost_exceeds_budget', ...priced('0.01') },
    ],
    [
      { max_cost_amount: 0 },
      priced('0.01'),
      { confidence: 0.9, rejection_reason: 'cost_exceeds_budget', ...priced('0.01') },
    ],
    [
      { max_latency_ms: 2499 },
      {},
      { confidence: 0.9, rejection_reason: 'latency_exceeds_constraint', latency_estimate_ms: 5000 },
    ],
  ])('rejects %j outright', async ([request, bidder, reply]) => {
    expect(await bid(request, bidder)).toEqual({ accepted: false, score: 0, ...reply });
  });

  test.for(['Text/Plain; charset=utf-8', 'text/*', '*/*'])('takes %s for text/plain', async (type) => {
    expect(await bid({ input_mime_types: [type] })).toMatchObject({ accepted: true });
  });

  test.for([
    [undefined, 0.5],
    ['0.01', 0.5],
    ['$0.04', 0.875],
    ['0.03 USDC', 0.8333],
    [0.1, 0.95],
  ])('scores a price of 0.01 under a budget of %s as %s', async ([max_cost_amount, cost]) => {
    expect((await bid({ max_cost_amount }, priced('0.01'))).subscores.cost).toBe(cost);
  });

  test('scales the weights, keeping the defaults of those left out', async () => {
    const workload = { ...IDLE, paused: 3 };
    const only = { skill_match: 0, io_compatibility: 0, performance: 0 };
    expect(await bid({ weights: { ...only, load: 0.15 } }, { workload })).toMatchObject({
      score: 0.4375,
      queue_depth: 3,
    });
    const even = await bid({ weights: { ...only, load: 0, cost: 0 }, min_score: 0.99 }, { workload });
    expect(even).toMatchObject({
      accepted: false,
      score: expect.closeTo((even.subscores.skill_match + 3.25) / 5, 3),
    });
  });

  test('is well formed for any request', async () => {
    const skills = await Promise.all([QUIZ, INVOICES, TRANSLATOR].map(skillOf));
    const requests = fc.record({
      task_summary: fc.string({ unit: 'binary' }).map((text) => `quiz ${text}`),
      task_details: fc.option(fc.lorem()),
      max_latency_ms: fc.option(fc.nat()),
      max_cost_amount: fc.option(fc.double({ min: 0, max: 1e9, noNaN: true })),
      weights: fc.option(fc.record({ load: fc.double({ min: 0, max: 1e9, noNaN: true }) })),
    });
    await fc.assert(
      fc.asyncProperty(requests, async (request) => {
        expect(bidSchema.safeParse(await bid(request, { skills, ...priced('0.5') })).error).toBeUndefined();
      }),
    );
  });
});

test.for([
  [{}, 5000],
  [{ typicalRunMs: 120 }, 120],
  [{ typicalRunMs: 120, active: 1, paused: 9 }, 120],
  [{ typicalRunMs: 120, active: 5 }, 360],
])('estimates the latency under %j as %d ms', async ([workload, latency]) => {
  expect(await bid({}, { workload: { ...IDLE, ...workload } })).toMatchObject({
    latency_estimate_ms: latency,
  });
});

describe('the bundled quiz skill', () => {
  const bundled = async () => ({
    skills: [(await loadSkill(packagePath('skills', 'quiz-generation'))).skill!],
  });

  test.for([
    '生成一个测验',
    '根据这篇课文生成选择题',
    '帮我出五道关于光合作用的题',
    'Generate a quiz about photosynthesis',
    'Make ten multiple-choice questions from this chapter',
    'Write an exam on these notes',
  ])('clears 0.7 for "%s"', async (task_summary) => {
    expect(await bid({ task_summary, min_score: 0.7 }, await bundled())).toMatchObject({ accepted: true });
  });

  test.for([
    'Book a flight to Paris',
    'Extract tables from PDF invoices',
    'Convert this HTML file to Markdown',
    'Translate this text into French',
    'Summarize this chapter',
    '请根据下文写一份摘要',
  ])('refuses "%s", with no threshold set', async (task_summary) => {
    expect(await bid({ task_summary }, await bundled())).toMatchObject({ accepted: false });
  });
});

describe('skill_match', () => {
  test.for([
    ['Generate a quiz about photosynthesis', 'quiz-maker'],
    ['Create an education assessment with questions', 'quiz-maker'],
    ['I need exams', 'quiz-maker'],
    [
      `Make a quiz from this: ${'Plants turn light, water and carbon dioxide into sugar inside their leaves. '.repeat(50)}`,
      'quiz-maker',
    ],
    ['Extract tables from PDF invoices', 'invoice-reader'],
    ['ＰＤＦ table extraction', 'invoice-reader'],
    ['请帮我把这份文档翻译成英文', '技术翻译'],
  ])('clears 0.7 for a plain request (%#)', async ([task_summary, name]) => {
    const skills = await Promise.all([QUIZ, INVOICES, TRANSLATOR].map(skillOf));
    const reply = await bid({ task_summary, min_score: 0.7 }, { skills });
    expect([reply.accepted, reply.skill_matches[0].skill_name]).toEqual([true, name]);
  });

  test.for(['帮我订一张去巴黎的机票', 'Fix my slides'])('refuses "%s"', async (task_summary) => {
    const skills = await Promise.all([QUIZ, INVOICES, TRANSLATOR].map(skillOf));
    expect(await bid({ task_summary }, { skills })).toMatchObject({ accepted: false });
  });

  test.for(['lecture notes', 'check my understanding', 'biology'])(
    'finds the skill through "%s"',
    async (task_summary) => {
      expect(await bid({ task_summary })).toMatchObject({ accepted: true });
    },
  );

  test('applies an anti-pattern to whole words, in any form', async () => {
    expect(await bid({ task_summary: 'A quiz on this article' })).toMatchObject({ accepted: true });
    expect(await bid({ task_summary: 'A quiz', task_details: 'on the Arts' })).toMatchObject({
      accepted: false,
    });
  });

  describe('with embeddings', () => {
    /** Puts texts about quizzes on one axis and each other text on its own, over a shared offset. */
    const embedderWith = (offset: number): Embedder => ({
      label: 'scripted',
      embed: async (texts) =>
        texts.map((text) => {
          const axis = /quiz|exam|测验/.test(text) ? 0 : text.length;
          return [offset, ...Array.from({ length: 100 }, (_, index) => Number(index === axis))];
        }),
    });

    test.for([0, 2])(
      'tells a paraphrase from an unrelated request when vectors share an offset of %d',
      async (offset) => {
        const related = await bid({ task_summary: '生成一个测验', min_score: 0.7 }, {}, embedderWith(offset));
        expect(related).toMatchObject({
          accepted: true,
          skill_matches: [{ reasons: ['semantic similarity: 1.00'] }],
        });
        expect(await bid({ task_summary: 'Book a flight' }, {}, embedderWith(offset))).toMatchObject({
          accepted: false,
        });
      },
    );

    test('bids on wording when the model fails, and says so', async () => {
      expect(
        await bid({}, {}, { label: 'down', embed: () => Promise.reject(new Error('no route')) }),
      ).toEqual(await bid({}));
      expect(warn).toHaveBeenCalledWith(expect.stringContaining('no route'));
    });
  });
});
