import { Button, SegmentedControl } from '@mantine/core';
import { useCounter, useDebouncedValue, useHotkeys, useMediaQuery } from '@mantine/hooks';
import { IconFileOff } from '@tabler/icons-react';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { DefinitionFile, SkillProblem } from '../../../../main/skills/skill.ts';
import { isHeldBack } from '../../../agents/held-back.tsx';
import { trpc, type Agent } from '../../../api/client.ts';
import { Empty, ErrorNote, confirmDanger } from '../../../kit/index.ts';
import classes from '../skills.module.css';
import { CodeEditor } from './code.tsx';
import type { Drafts } from './drafts.ts';
import { FileList } from './file-list.tsx';
import { SkillFormView } from './form.tsx';
import { History } from './history.tsx';
import { Conflict, Problems } from './notices.tsx';
import { RESULT_VIEWS, Result, type Inspection } from './results.tsx';
import { useOutsideChanges } from './use-outside-changes.ts';
import { useWorkspace, type OpenFile } from './use-workspace.ts';

const EDIT_VIEWS = ['text', 'form', 'history'];
const TYPING_PAUSE_MS = 200;
const NO_PROBLEMS: SkillProblem[] = [];

interface ViewSwitchProps {
  views: string[];
  value: string;
  onChange: (view: string) => void;
}

function ViewSwitch({ views, ...props }: ViewSwitchProps): ReactNode {
  const { t } = useTranslation('skills');
  const data = views.map((value) => ({ value, label: t(`views.${value}`) }));
  return <SegmentedControl size="xs" mr="auto" aria-label={t('views.label')} data={data} {...props} />;
}

function useInspection(id: string, folder: string, definitions: DefinitionFile[]): Inspection | undefined {
  const [settled] = useDebouncedValue(JSON.stringify(definitions), TYPING_PAUSE_MS, { leading: true });
  const files = JSON.parse(settled) as DefinitionFile[];
  const options = { placeholderData: keepPreviousData, gcTime: 0, enabled: files.length > 0 };
  return useQuery(trpc.skills.inspect.queryOptions({ id, folder, files }, options)).data;
}

interface SkillEditorProps {
  agent: Agent;
  skill: Agent['skills'][number];
  drafts: Drafts;
}

export function SkillEditor({ agent, skill, drafts }: SkillEditorProps): ReactNode {
  const { t } = useTranslation('skills');
  const { folder } = skill;
  const [shown, setShown] = useState<{ path?: string; goTo?: { line: number } }>({});
  const [chosenView, setView] = useState('text');
  const [asideView, setAsideView] = useState('preview');
  const [discards, { increment: countDiscard }] = useCounter();
  const hasAside = useMediaQuery('(min-width: 1400px)', false, { getInitialValueInEffect: false });
  const views = hasAside ? EDIT_VIEWS : [...EDIT_VIEWS, ...RESULT_VIEWS];
  const view = views.includes(chosenView) ? chosenView : 'text';

  const workspace = useWorkspace(folder, drafts, shown.path);
  const { files, definitions, edit } = workspace;
  const file = shown.path ? files.find(({ path }) => path === shown.path) : files[0];
  const inspection = useInspection(agent.id, folder, definitions);
  const outsideChanges = useOutsideChanges(files);
  const unsaved = files.filter((each) => each.unsaved);
  const conflicts = files.filter(({ conflicted }) => conflicted);
  // What the host reports of the files on disk includes those that the editor cannot open.
  const problems = unsaved.length > 0 ? (inspection?.problems ?? NO_PROBLEMS) : skill.problems;
  useHotkeys([['mod+S', workspace.save]], [], true);

  const show = (path?: string, line?: number): void => {
    setShown({ path, goTo: line === undefined ? undefined : { line } });
    if (line !== undefined || !['history', 'preview'].includes(view)) setView('text');
  };
  const discard = (lost: OpenFile[]): void => {
    for (const { path } of lost) drafts.set(path);
    countDiscard();
  };
  const confirmDiscard = (lost: OpenFile[], onConfirm: () => void): void =>
    confirmDanger({
      title: t('discard.title'),
      body: t('discard.body', { files: lost.map(({ path }) => path).join(', ') }),
      action: t('discard.action'),
      onConfirm,
    });

  function renderView(): ReactNode {
    if (RESULT_VIEWS.includes(view)) return <Result view={view} file={file} inspection={inspection} />;
    if (view === 'form') return <SkillFormView key={`${discards}:${outsideChanges}`} workspace={workspace} />;
    if (!file) return null;
    const { path, text, disk } = file;
    if (disk.error)
      return <Empty icon={IconFileOff} title={t('files.unreadable')} description={disk.error} />;
    if (view === 'history') {
      const restore = (earlier: string): void => {
        edit(path, earlier);
        setView('text');
      };
      const apply = (earlier: string): void =>
        file.unsaved ? confirmDiscard([file], () => restore(earlier)) : restore(earlier);
      return <History key={path} folder={folder} file={file} onRestore={apply} />;
    }
    return (
      <CodeEditor
        key={`${discards}:${path}`}
        path={path}
        text={text}
        isDefinition={disk.isDefinition}
        problems={problems}
        goTo={shown.goTo}
        onChange={(typed) => edit(path, typed)}
      />
    );
  }

  return (
    <div className={classes.row}>
      <FileList folder={folder} openFiles={files} current={file} onShow={show} />
      <div className={classes.column}>
        <div className={classes.bar}>
          <ViewSwitch views={views} value={view} onChange={setView} />
          {unsaved.length > 0 && (
            <Button
              size="xs"
              flex="none"
              variant="default"
              onClick={() => confirmDiscard(unsaved, () => discard(unsaved))}
            >
              {t('discard.action')}
            </Button>
          )}
          <Button
            size="xs"
            flex="none"
            disabled={unsaved.length === 0 || conflicts.length > 0}
            loading={workspace.saving}
            onClick={workspace.save}
          >
            {t(unsaved.length > 0 ? 'save' : 'saved')}
          </Button>
        </div>
        {conflicts.map((conflict) => (
          <Conflict
            key={conflict.path}
            file={conflict}
            onKeepMine={() => drafts.set(conflict.path, { text: conflict.text, base: conflict.disk.digest })}
            onTakeTheirs={() => discard([conflict])}
          />
        ))}
        <div className={classes.column}>
          {files.length > 0 ? renderView() : <ErrorNote error={workspace.error} />}
        </div>
        <Problems
          problems={problems}
          beyondModel={inspection?.result?.beyondModel ?? []}
          heldBack={isHeldBack(skill)}
          onShow={(problem) => problem.file !== '.' && show(problem.file, problem.line)}
        />
      </div>
      {hasAside && (
        <aside className={`${classes.column} ${classes.aside}`} aria-label={t('views.result')}>
          <div className={classes.bar}>
            <ViewSwitch views={RESULT_VIEWS} value={asideView} onChange={setAsideView} />
          </div>
          <Result view={asideView} file={file} inspection={inspection} />
        </aside>
      )}
    </div>
  );
}
