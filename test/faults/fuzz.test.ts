import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../main/base/limits.ts';
import { BeeError } from '../../main/colony/errors.ts';
import { loadSpec } from '../../main/colony/spec-sources.ts';
import { fromMarkdown, toMarkdown } from '../../main/quiz/formats/markdown.ts';
import type { Quiz } from '../../main/quiz/quiz.ts';
import { mergeSkill } from '../../main/skills/merge.ts';
import { rpcBody, sending, startEdge } from '../support/edge.ts';
import { scratchFolder } from '../support/scratch.ts';
import { FUZZ, mangled, swollen, withValueReplaced } from './mangling.ts';

const runs = (count: number) => ({ numRuns: count * FUZZ });
const timeout = 120_000 * FUZZ;
const SWOLLEN_SIZE = LIMITS.definitionBytes - 2000;
/** Unshrunk, as each try at this size costs up to a second. */
const swollenRuns = { ...runs(2), endOnFailure: true };

const YAML_WORDS = [
  ...['---\n', '- ', ': ', '? ', '|', '>', '#', '[', ']', '{', '}', ',', '"', "'", '\n  ', '\nk: v'],
  ...['&a ', '*a', '<<: ', '!!binary ', '!!set ', '__proto__', '${', '${A:-', '.inf', 'null'],
];

describe('the JSON-RPC edge', { timeout }, () => {
  // No sample holds an address, so no mangling of one can make the agent call out.
  const ids = {
    taskId: '2b1e4a52-6c1d-4a0e-9f3b-7d5c8e9a0b1c',
    contextId: '9a0b1c2b-1e4a-452c-81d4-a0e9f3b7d5c8',
  };
  const message = {
    kind: 'message',
    messageId: 'NEW',
    role: 'user',
    metadata: { a: 1 },
    referenceTaskIds: [],
  };
  const parts = [
    { kind: 'text', text: 'hello' },
    { kind: 'data', data: { a: [1] } },
    { kind: 'file', file: { name: 'a.txt', mimeType: 'text/plain', bytes: 'aGk=' } },
  ];
  const v1Message = {
    messageId: 'NEW',
    role: 'ROLE_USER',
    parts: [{ text: 'a' }, { raw: 'aGk=' }, { data: [1] }],
  };
  const samples = Object.entries({
    'message/send': [
      { message: { ...message, parts }, configuration: { blocking: true, historyLength: 1 } },
      { message: { ...message, ...ids, parts }, configuration: { accepted_output_modes: ['text/plain'] } },
    ],
    'message/stream': [{ message: { ...message, parts } }],
    SendMessage: [{ message: v1Message, configuration: { returnImmediately: true } }],
    SendStreamingMessage: [{ message: v1Message }],
    'tasks/get': [{ id: ids.taskId, historyLength: 2 }, { taskId: ids.taskId }],
    'tasks/cancel': [{ id: ids.taskId }],
    'tasks/feedback': [{ taskId: ids.taskId, feedback: 'good', rating: 5 }],
    ListTasks: [
      {
        pageSize: 2,
        pageToken: '1.1',
        status: 'TASK_STATE_COMPLETED',
        statusTimestampAfter: '2027-01-01T00:00:00Z',
      },
    ],
    'contexts/list': [{ historyLength: 2 }],
    'contexts/clear': [{ contextId: ids.contextId }],
    'tasks/pushNotificationConfig/list': [{ id: ids.taskId }],
  }).flatMap(([method, all]) => all.map((params) => ({ jsonrpc: '2.0', id: 1, method, params })));

  test('any body gets a result or an error that blames the request', async () => {
    const { post, logged } = await startEdge();
    const words = [...'{}[],:', 'null', '1e999', '-1', '\\u0000', '\\ud800', '"__proto__":{},'];
    const bodies = fc.oneof(
      mangled(
        samples.map((sample) => JSON.stringify(sample)),
        words,
      ),
      withValueReplaced(
        samples,
        fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(2 ** 53, '\0', '\ud800')),
      ),
    );
    const outcomes = new Set<unknown>();
    await fc.assert(
      fc.asyncProperty(bodies, async (body) => {
        const response = await post(body.replace('NEW', randomUUID()));
        const [first] = (await response.text()).replace(/^data: /, '').split('\n\n');
        const { error } = JSON.parse(first);
        expect([response.status, error?.code === -32603, logged]).toEqual([200, false, []]);
        outcomes.add(error?.code ?? 'result');
      }),
      runs(200),
    );
    expect([...outcomes]).toEqual(expect.arrayContaining(['result', -32700, -32600, -32602]));
  });
});

test('a request with a mangled signature header is refused, and runs nothing', { timeout }, async () => {
  const { post, admit, runs: ran } = await startEdge({ settings: { auth: 'signed' } });
  const caller = await admit('caller');
  const body = rpcBody('message/send', sending('hello'));
  const now = () => Math.floor(Date.now() / 1000);
  const names = fc.constantFrom('x-did', 'x-did-timestamp', 'x-did-signature', 'authorization');
  // The edits are made to a pattern, as the real values differ from run to run.
  const patterns = mangled(['ABCDEFGH'], [...'019Il+-.,:%é', 'e3', '0x', 'did:bindu:', 'z'.repeat(2000)]);
  await fc.assert(
    fc.asyncProperty(names, patterns, async (name, pattern) => {
      const headers = caller.headers(body, now());
      const good = headers[name];
      const eighth = (index: number) =>
        good.slice((index * good.length) / 8, ((index + 1) * good.length) / 8);
      const value = pattern
        .replace(/[A-H]/g, (letter) => eighth(letter.charCodeAt(0) - 65))
        .replace(/[^\t -~\x80-\xff]/g, '\xff');
      const meaning = (text: string) =>
        text.replace(/^[\t ]+|[\t ]+$/g, '').replace(/^0+|(?<=^Bearer ) +/, '');
      fc.pre(meaning(value) !== meaning(good));
      const response = await post(body, { ...headers, [name]: value });
      await response.json();
      expect([401, 403]).toContain(response.status);
    }),
    runs(100),
  );
  expect(ran).toEqual([]);
  expect((await post(body, caller.headers(body))).status).toBe(200);
});

describe('front matter and skill.yaml', { timeout }, () => {
  const fields = `name: tides
description: Use when: asked about tides
tags: &a [sea, moon]
allowed-tools: Read, Bash(git:*)
examples:
  - input: "When is high water?"
metadata: { runner: echo, version: 1.10 }
assessment:
  keywords: *a
documentation: |
  Two a day.
`;
  const samples = [
    fields,
    `---\n${fields}---\n# Tides\n\nAnswer briefly.\n`,
    '---\nname: a\n---\n# Tides\n\nProse.\n',
  ];

  function check(text: string) {
    const name = text.startsWith('---') ? 'SKILL.md' : 'skill.yaml';
    const { skill, problems } = mergeSkill('/skills/tides', [{ name, text }]);
    expect(Boolean(skill?.description) || problems.some(({ severity }) => severity === 'error')).toBe(true);
    const lines = text.split('\n').length;
    expect(problems.filter(({ line }) => line < 1 || line > lines)).toEqual([]);
    expect(() => JSON.stringify(skill)).not.toThrow();
  }

  test('any text gives a skill, or an error on one of its lines', () =>
    fc.assert(fc.property(mangled(samples, YAML_WORDS), check), runs(200)));

  test('and so does any that is swollen to the size limit', () =>
    fc.assert(
      fc.property(swollen(samples, YAML_WORDS, SWOLLEN_SIZE), ({ text }) => check(text())),
      swollenRuns,
    ));
});

describe('bee.yaml', { timeout }, () => {
  const samples = [
    `identity: { role: worker, name: "\${NAME:-bee}", tags: &a [x, y] }
capabilities: *a
model: &b
  name: small
tools:
  - id: search
    <<: *b
constraints:
  max_concurrent: \${A:-2}
  queue_strategy:
`,
  ];

  async function check(file: string, text: string) {
    writeFileSync(file, text);
    const outcome = await loadSpec(file, {}).catch((error: Error) => error);
    if (outcome instanceof Error)
      expect([outcome instanceof BeeError, outcome.message]).toEqual([true, expect.stringContaining(file)]);
    else expect(JSON.parse(JSON.stringify(outcome)).capabilities).not.toHaveLength(0);
  }
  const scratchFile = () => join(scratchFolder(), 'bee.yaml');

  test.each([
    ['many keys', Array.from({ length: 150_000 }, (_, index) => `k${index}: 1`).join('\n')],
    ['unclosed variables', `a: ${'${A:-'.repeat(SWOLLEN_SIZE / 5)}`],
    ['a value that holds itself', samples[0].replace('name: small', 'self: *b')],
    ['deep nesting', '['.repeat(10_000)],
  ])('a file of %s is refused', (_, text) =>
    expect(loadSpec(join(scratchFolder({ 'bee.yaml': text }), 'bee.yaml'))).rejects.toThrow(BeeError),
  );

  test('a merge key takes the fields of its source', async () => {
    const { tools } = await loadSpec(join(scratchFolder({ 'bee.yaml': samples[0] }), 'bee.yaml'));
    expect(tools).toEqual([{ id: 'search', name: 'small' }]);
  });

  test('any text gives a spec that can be sent, or an error that names the file', () => {
    const file = scratchFile();
    return fc.assert(
      fc.asyncProperty(mangled(samples, YAML_WORDS), (text) => check(file, text)),
      runs(200),
    );
  });

  test('and so does any that is swollen to the size limit', () => {
    const file = scratchFile();
    const texts = swollen(samples, YAML_WORDS, SWOLLEN_SIZE);
    return fc.assert(
      fc.asyncProperty(texts, ({ text }) => check(file, text())),
      swollenRuns,
    );
  });
});

describe('quiz Markdown', { timeout }, () => {
  const question = {
    question: 'Bees make ____.',
    options: ['wax', 'silk', 'ink', 'salt'],
    answer: 'A' as const,
    explanation: 'They do.',
    quote: 'Bees make wax.',
  };
  const samples = [
    toMarkdown({
      title: 'Bees',
      writer: 'a/model',
      questions: [question, { ...question, beyondSource: true }],
    }),
    '# Quiz: 蜜蜂\n\n**第 1 题**\n蜜蜂产什么？\n- A、蜡\n- B、丝\n- C、墨\n- D、盐\n正确答案：A\n**Explanation:**\nSo it is.\n',
  ];
  const words = [
    ...'*_`[]()<>#&:-\\',
    '**',
    '![',
    '&amp;',
    'A) ',
    '### Question 3\n',
    '**Explanation:**',
    'Answer: ',
  ];

  function check(text: string) {
    const quiz = fromMarkdown(text);
    const answers = (read?: Quiz) => read?.questions.map(({ answer, options }) => [answer, options.length]);
    expect(answers(quiz && fromMarkdown(toMarkdown(quiz)))).toEqual(answers(quiz));
  }

  test('a long line with a stray separator in it is read', () => {
    const line = `${' '.repeat(SWOLLEN_SIZE)}a\u2028b`;
    const quiz = fromMarkdown(samples[0].replace('wax', line).replace('They do.', line));
    expect(quiz?.questions[0]).toMatchObject({ options: ['a b', 'silk', 'ink', 'salt'], explanation: 'a b' });
  });

  test('any text gives nothing, or a quiz that can be written and read again', () =>
    fc.assert(fc.property(mangled(samples, words), check), runs(500)));

  test('and so does any that is swollen to the size limit', () =>
    fc.assert(
      fc.property(swollen(samples, words, SWOLLEN_SIZE), ({ text }) => check(text())),
      swollenRuns,
    ));
});
