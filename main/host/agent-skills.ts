import { SkepError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { describeProblem, loadSkill, soundSkill } from '../skills/load.ts';
import { mergeSkill } from '../skills/merge.ts';
import type { Skill, SkillProblem, SkillReport } from '../skills/skill.ts';
import { watchSkill } from '../skills/watch.ts';
import type { SkillFolder } from '../storage/agent-store.ts';
import type { SkillStore } from '../storage/skill-store.ts';

export interface HeldSkill extends SkillFolder {
  /** The last good version, which goes on running through a broken edit. */
  skill?: Skill;
  /** Those of the files as they are now. */
  problems: SkillProblem[];
}

export function unusableSkill({ path, problems }: SkillReport): SkepError {
  const problem = problems.find(({ severity }) => severity === 'error') ?? problems[0];
  return new SkepError(
    'skill-broken',
    problem ? describeProblem(path, problem) : `${path} holds no usable skill.`,
  );
}

/** An agent's skills, kept up with their folders. */
export class AgentSkills implements Disposable {
  held: HeldSkill[] = [];
  /** Those that a code agent's program has declared. They have no folder. */
  declared: Skill[] = [];
  usable: Skill[] = [];
  readonly #store: SkillStore;
  readonly #log: Log;
  readonly #onChange: (taken?: Skill) => void;
  #watchers: { stop(): void }[] = [];

  constructor(store: SkillStore, log: Log, onChange: (taken?: Skill) => void) {
    this.#store = store;
    this.#log = log;
    this.#onChange = onChange;
  }

  /** `justRead` spares reading the folders again. */
  async hold(sources: SkillFolder[], justRead?: SkillReport[]): Promise<void> {
    const reports = justRead ?? (await Promise.all(sources.map(({ folder }) => loadSkill(folder))));
    const stored = await Promise.all(reports.map((report) => this.#storedInPlaceOf(report)));
    this[Symbol.dispose]();
    const before = new Map(this.held.map((held) => [held.folder, held.skill]));
    this.held = sources.map((source, index) => ({
      ...source,
      skill: before.get(source.folder) ?? stored[index],
      problems: [],
    }));
    this.usable = this.declared;
    this.#watchers = this.held.map((held, index) => {
      if (reports[index]) this.#take(held, reports[index]);
      return watchSkill(held.folder, (report) => this.#take(held, report));
    });
  }

  declare(skills: Skill[]): void {
    this.declared = skills;
    this.#gather();
  }

  /** Reads the folders now, so that a saved edit applies to the very next task. */
  async reload(): Promise<void> {
    await Promise.all(this.held.map(async (held) => this.#take(held, await loadSkill(held.folder))));
  }

  assertUsable(): void {
    const broken = this.held.find((held) => !held.skill);
    if (broken) throw unusableSkill({ path: broken.folder, problems: broken.problems });
  }

  [Symbol.dispose](): void {
    for (const watcher of this.#watchers.splice(0)) watcher.stop();
  }

  /** The last good version from before a restart, if the files are broken now. */
  async #storedInPlaceOf(report: SkillReport): Promise<Skill | undefined> {
    if (soundSkill(report)) return undefined;
    return soundSkill(mergeSkill(report.path, await this.#store.lastTaken(report.path)));
  }

  #take(held: HeldSkill, report: SkillReport): void {
    const previous = held.skill;
    const sound = soundSkill(report);
    // With no good version yet, whichever of the two files could be read is better than nothing.
    const next = sound ?? previous ?? report.skill;
    const isNew = next?.revision !== previous?.revision;
    if (isNew && previous) this.#log.info(`The skill ${next?.name} was edited. New tasks use this version.`);
    if (!sound && previous && JSON.stringify(report.problems) !== JSON.stringify(held.problems)) {
      this.#log.warn(`${unusableSkill(report).message} The last good version stays in use.`);
    }
    held.skill = next;
    held.problems = report.problems;
    this.#gather(isNew ? next : undefined);
  }

  #gather(taken?: Skill): void {
    this.usable = [...this.declared, ...this.held.flatMap(({ skill }) => skill ?? [])];
    this.#onChange(taken);
  }
}
