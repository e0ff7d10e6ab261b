// How often the first choice among many skills is wrong, for Skep and for Bindu.
// Usage: node bench/negotiation.ts BINDU_EXECUTABLE SKILLS_FOLDER [EMBEDDINGS_URL MODEL]
// Each skill's examples are the requests. No skill keeps the request under test among its examples.
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { calculateBid } from '../main/negotiation/bid.ts';
import type { Embedder } from '../main/models/embedder.ts';
import { embedSkill, embedText } from '../main/negotiation/meaning-match.ts';
import { SkillMatcher } from '../main/negotiation/skill-match.ts';
import { findSkills } from '../main/skills/find.ts';
import type { Skill } from '../main/skills/skill.ts';

// Bindu's own loader and calculator, which are what a native Python agent answers with.
const BINDU_PROGRAM = `
import asyncio, json, pathlib, sys
from bindu.server.negotiation import embedder
from bindu.server.negotiation.capability_calculator import CapabilityCalculator
from bindu.utils.skills.loader import load_skills

async def main(job):
    embedder.OPENROUTER_API_URL = job.get("url")
    skills = load_skills(job["folders"], pathlib.Path.cwd())
    assert len(skills) == len(job["folders"])
    for index, skill in enumerate(skills):
        skill["id"] = str(index)
    calculator = CapabilityCalculator(skills=skills, x402_extension=None, embedding_api_key="unused")
    scores = []
    for text in job["requests"]:
        result = await calculator.calculate(task_summary=text, queue_depth=0)
        found = {match.skill_id: match.score for match in result.skill_matches or []}
        scores.append([found.get(str(index), 0) for index in range(len(skills))])
    assert not job.get("url") or calculator._use_embeddings, "Bindu could not use the embeddings"
    print("\\n" + json.dumps(scores))

asyncio.run(main(json.load(sys.stdin)))
`;

const [bindu, folder, url, model] = process.argv.slice(2);
if (!bindu || !folder) throw new Error('Give the bindu executable and a folder of skills.');

const skills = (await findSkills(folder)).flatMap((report) => report.skill ?? []);
const requests = skills.flatMap((skill) => skill.examples.map((text) => ({ text, wanted: skill.name })));

const vectors = new Map<string, number[]>();
const embedder: Embedder = {
  label: 'benchmark',
  async embed(texts) {
    const input = texts.filter((text) => !vectors.has(text));
    if (input.length > 0) {
      const response = await fetch(`${url}/embeddings`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ model, input }),
      });
      const { data } = (await response.json()) as { data: { embedding: number[] }[] };
      input.forEach((text, index) => vectors.set(text, data[index]!.embedding));
    }
    return texts.map((text) => vectors.get(text)!);
  },
};

/** Each request's `skill_match` for each skill. */
async function binduScores(embeddings: boolean): Promise<number[][]> {
  const job = { folders: skills.map((skill) => skill.folder), requests: requests.map(({ text }) => text) };
  const { stdout } = await execa(join(dirname(realpathSync(bindu!)), 'python'), ['-c', BINDU_PROGRAM], {
    cwd: folder,
    input: JSON.stringify({ ...job, url: embeddings ? url : undefined }),
    env: { NEGOTIATION__USE_EMBEDDINGS: String(embeddings), NEGOTIATION__EMBEDDING_MODEL: model },
  });
  return JSON.parse(stdout.split('\n').findLast((line) => line.startsWith('[['))!);
}

async function skepScores(pool: Skill[], embeddings: boolean): Promise<number[][]> {
  const matcher = new SkillMatcher({
    warn(text) {
      throw new Error(text);
    },
  });
  const scores = [];
  for (const { text } of requests) {
    const blind = pool.map((skill) =>
      skill.examples.includes(text)
        ? { ...skill, examples: skill.examples.filter((other) => other !== text) }
        : skill,
    );
    const request = { task_summary: text };
    const matches = await matcher.match(blind, request, embeddings ? embedder : undefined);
    const workload = { active: 0, paused: 0, concurrency: 1 };
    scores.push(
      blind.map((skill) => {
        const own = matches.filter((match) => match.skill === skill);
        return calculateBid({ skills: [skill], workload }, request, own).subscores!.skill_match;
      }),
    );
  }
  return scores;
}

/** The `skill_match` at which an idle, free agent's score reaches 0.7. */
const CLEARS = (0.7 - 0.45) / 0.55;

function summarise(scores: number[][]) {
  const percent = (values: boolean[]) =>
    `${((100 * values.filter(Boolean).length) / values.length).toFixed(1)}%`;
  const rows = scores.map((row, index) => {
    const isWanted = (place: number) => skills[place]!.name === requests[index]!.wanted;
    const best = Math.max(...row);
    return {
      wrong: best === 0 || !isWanted(row.indexOf(best)),
      right: Math.max(...row.filter((_, place) => isWanted(place))),
      others: row.filter((_, place) => !isWanted(place)),
    };
  });
  const others = rows.flatMap((row) => row.others);
  return {
    'wrong first choices': rows.filter((row) => row.wrong).length,
    share: percent(rows.map((row) => row.wrong)),
    'right skill clears 0.7': percent(rows.map((row) => row.right >= CLEARS)),
    'others clear 0.7': percent(others.map((score) => score >= CLEARS)),
    'right skill bids': percent(rows.map((row) => row.right > 0)),
    'others bid': percent(others.map((score) => score > 0)),
  };
}

// A bid waits only briefly for embeddings, so they are all fetched first.
if (url) {
  for (const skill of skills) await embedSkill(embedder, skill);
  for (const { text } of requests) await embedText(embedder, text);
}

const withoutExamples = skills.map((skill) => ({ ...skill, examples: [] }));
const table: Record<string, object> = {};
for (const embeddings of url ? [false, true] : [false]) {
  const mode = embeddings ? 'embeddings' : 'words';
  table[`Bindu, ${mode}`] = summarise(await binduScores(embeddings));
  table[`Skep, ${mode}`] = summarise(await skepScores(skills, embeddings));
  table[`Skep, ${mode}, no examples`] = summarise(await skepScores(withoutExamples, embeddings));
}
console.log(`${skills.length} skills, ${requests.length} requests`);
console.table(table);
