import { modals } from '@mantine/modals';
import { notifications } from '@mantine/notifications';
import { t } from 'i18next';
import { api } from '../../../api/client.ts';
import { notifyError } from '../../../kit/index.ts';
import { offerProject, type DroppedProject } from '../../code/consent.tsx';
import { addSkills } from './add-skills.ts';
import { SkillPicker, type Preview } from './picker.tsx';
import type { Source } from './sources.ts';

async function preview(sources: Source[]): Promise<Preview[]> {
  const previews: Preview[] = [];
  for (const source of sources) {
    // One source without a skill does not hold up the others.
    await api.skills.preview
      .query({ source })
      .then((result) => previews.push({ source, ...result }), notifyError);
  }
  return previews;
}

/** A project often holds skills too, so it is told apart first. An agent that exists takes only skills. */
async function offer(sources: Source[], agentId?: string): Promise<void> {
  if (agentId) return offerSkills(sources, agentId);
  const projects: DroppedProject[] = [];
  const others: Source[] = [];
  for (const source of sources) {
    await api.code.preview
      .query({ source })
      .then((project) => (project ? projects.push({ source, project }) : others.push(source)), notifyError);
  }
  await offerSkills(others);
  projects.forEach(offerProject);
}

async function offerSkills(sources: Source[], agentId?: string): Promise<void> {
  const previews = await preview(sources);
  const found = previews.flatMap((each) => each.found);
  const [first] = previews;
  if (!first) return;
  const leavesNoChoice = found.length === 1 && !first.linkable && found[0]?.problems.length === 0;
  if (leavesNoChoice) return addSkills({ picks: [{ source: first.source, link: false }], agentId });
  modals.closeAll();
  modals.open({
    title: t('skills:picker.title', { count: found.length }),
    size: 'lg',
    children: <SkillPicker previews={previews} agentId={agentId} />,
  });
}

/** Reads the sources, asks what needs asking, and makes agents of their skills or gives them to `agentId`. */
export function importFrom(sources: Promise<Source[]> | Source[], agentId?: string): void {
  const busy = notifications.show({
    loading: true,
    autoClose: false,
    withCloseButton: false,
    message: t('skills:add.reading'),
  });
  Promise.resolve(sources)
    .then((list) => offer(list, agentId))
    .catch(notifyError)
    .finally(() => notifications.hide(busy));
}

/** Opens the desktop's folder picker. */
export function pickSkillFolders(agentId?: string): void {
  window.skep?.pickFolders().then((folders) => importFrom(folders, agentId), notifyError);
}
