import { z } from 'zod';
import { skillCardFields } from '../../a2a/card.ts';
import { SkepError, messageOf } from '../../base/errors.ts';
import { briefSkill } from '../../runners/prompt-system.ts';
import { deleteFile, openFile, saveFile } from '../../skills/editing.ts';
import { listSkillFiles } from '../../skills/files.ts';
import { applyForm, readForm, skillForm } from '../../skills/form.ts';
import { previewSkills } from '../../skills/import.ts';
import { definitionFormat } from '../../skills/layout.ts';
import { definitionNames } from '../../skills/load.ts';
import { mergeSkill } from '../../skills/merge.ts';
import { createSkill, newSkill } from '../../skills/templates.ts';
import { adoptSkills, gatherSkills } from '../adopt-skills.ts';
import type { Host } from '../host.ts';
import type { HostedAgent } from '../hosted-agent.ts';
import { sourceName } from '../uploads.ts';
import { procedure, router } from './trpc.ts';

const LISTED_FILES = 1_000;

const path = z.string().min(1);
const files = z.array(z.object({ name: z.string(), text: z.string() }));
const draft = z.object({ path, text: z.string(), base: z.string().nullable() });
const pick = z.object({ source: sourceName, places: z.array(z.string()).optional(), link: z.boolean() });

/** The editor reaches only the folders of agents' skills, so this throws for any other. */
export function holdersOf({ agents }: Host, folder: string): HostedAgent[] {
  const holders = agents.all().filter(({ record }) => record.skills.some((skill) => skill.folder === folder));
  if (holders.length > 0) return holders;
  throw new SkepError('no-such-skill', `No agent has the skill in ${folder}. Add it first.`);
}

const folderProcedure = procedure.input(z.object({ folder: z.string() })).use(({ ctx, input, next }) => {
  const holders = holdersOf(ctx.host, input.folder);
  const applyEdit = (): Promise<unknown> => Promise.all(holders.map((agent) => agent.skills.reload()));
  return next({ ctx: { store: ctx.host.skillStore, applyEdit } });
});

export const skillsRouter = router({
  preview: procedure.input(z.object({ source: sourceName })).query(async ({ ctx: { host }, input }) => {
    const { linkable, found } = await previewSkills(host.uploads.sourceOf(input.source));
    const summaries = found.map(({ skill, ...report }) => ({
      ...report,
      name: skill?.name,
      description: skill?.description,
      tags: skill?.tags ?? [],
    }));
    return { linkable, found: summaries };
  }),

  add: procedure
    .input(
      z.object({
        picks: z.array(pick),
        together: z.boolean().optional(),
        agentId: z.string().optional(),
      }),
    )
    .mutation(async ({ ctx: { host }, input }) => {
      const picks = input.picks.map((each) => ({ ...each, source: host.uploads.sourceOf(each.source) }));
      const { skills, failures } = await gatherSkills(host, picks);
      const agentIds = await adoptSkills(host, skills, input);
      if (agentIds.length > 0) for (const { source } of input.picks) host.uploads.forget(source);
      return { agentIds, failures };
    }),

  create: procedure
    .input(z.object({ skill: newSkill, agentId: z.string().optional() }))
    .mutation(async ({ ctx: { host }, input }) => {
      const folder = await createSkill(host.skillsFolder, input.skill);
      return { agentIds: await adoptSkills(host, [{ folder, linked: false }], input) };
    }),

  files: folderProcedure.query(({ input }) => listSkillFiles(input.folder, LISTED_FILES)),

  /** The definition files, then `paths`. */
  read: folderProcedure
    .input(z.object({ paths: z.array(path) }))
    .query(async ({ input: { folder, paths } }) => {
      const names = new Set([...(await definitionNames(folder).catch(() => [])), ...paths]);
      const reads = [...names].map(async (name) => {
        const content = await openFile(folder, name).then(
          (file) => ({ ...file, error: null }),
          (error: unknown) => ({ text: '', digest: null, error: messageOf(error) }),
        );
        return { path: name, isDefinition: definitionFormat(name) !== undefined, ...content };
      });
      return Promise.all(reads);
    }),

  /** What `files` would come to for the agent `id`, if they were saved. */
  inspect: folderProcedure
    .input(z.object({ id: z.string(), files }))
    .query(async ({ ctx: { host }, input }) => {
      const { skill, problems } = mergeSkill(input.folder, input.files);
      if (!skill) return { problems, result: null };
      const agent = host.agents.get(input.id);
      const skills = agent.skills.held.flatMap((held) =>
        held.folder === skill.folder ? skill : (held.skill ?? []),
      );
      const runner = agent.settings.runner ?? skill.runner;
      const card = skillCardFields({ name: agent.record.name, skills });
      const prompt = runner === 'prompt' ? (await briefSkill(skill)).prompt : undefined;
      return {
        problems,
        result: { instructions: skill.instructions, beyondModel: skill.beyondModel, runner, card, prompt },
      };
    }),

  form: procedure.input(z.object({ files })).query(({ input }) => readForm(input.files) ?? null),

  applyForm: procedure
    .input(z.object({ files, edits: skillForm.partial() }))
    .query(({ input }) => applyForm(input.files, input.edits)),

  save: folderProcedure.input(z.object({ draft })).mutation(async ({ ctx, input }) => {
    const digest = await saveFile(ctx.store, input.folder, input.draft);
    await ctx.applyEdit();
    return digest;
  }),

  deleteFile: folderProcedure.input(z.object({ path, base: z.string() })).mutation(async ({ ctx, input }) => {
    await deleteFile(ctx.store, input.folder, input.path, input.base);
    await ctx.applyEdit();
  }),

  drafts: folderProcedure.query(({ ctx, input }) => ctx.store.drafts(input.folder)),

  /** Without `draft`, forgets the one that is kept. */
  keepDraft: folderProcedure
    .input(z.object({ path, draft: draft.optional() }))
    .mutation(({ ctx: { store }, input }) =>
      input.draft ? store.keepDraft(input.folder, input.draft) : store.dropDraft(input.folder, input.path),
    ),

  versions: folderProcedure
    .input(z.object({ path }))
    .query(({ ctx, input }) => ctx.store.versions(input.folder, input.path)),

  versionText: folderProcedure
    .input(z.object({ path, revision: z.string() }))
    .query(
      async ({ ctx, input }) =>
        (await ctx.store.versionText(input.folder, input.path, input.revision)) ?? null,
    ),
});
