import { Button, FileButton, Group, Stack, Text, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { IconFileZip, IconFolderDown, IconFolderOpen, IconPlus } from '@tabler/icons-react';
import { t as translate } from 'i18next';
import { useRef, useState, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import classes from '../skills.module.css';
import { importFrom, pickSkillFolders } from './import-flow.tsx';
import { NewSkillForm } from './new-skill.tsx';
import { sourcesOf } from './sources.ts';

interface Target {
  /** The agent that gets the skills. Without one, they become agents. */
  agentId?: string;
}

function ChooseFiles({ agentId, folder }: Target & { folder?: boolean }): ReactNode {
  const { t } = useTranslation('skills');
  const reset = useRef<() => void>(null);
  const button = (props: { onClick: () => void }): ReactNode => (
    <Button
      variant="default"
      leftSection={folder ? <IconFolderOpen size={16} /> : <IconFileZip size={16} />}
      {...props}
    >
      {t(folder ? 'add.chooseFolder' : 'add.chooseFile')}
    </Button>
  );
  if (folder && window.skep) return button({ onClick: () => pickSkillFolders(agentId) });
  const inputProps = folder ? { webkitdirectory: '' } : { accept: '.zip,.skill,.md,.yaml,.yml' };
  return (
    <FileButton
      multiple
      resetRef={reset}
      inputProps={inputProps}
      onChange={(files) => {
        importFrom(sourcesOf(files), agentId);
        reset.current?.();
      }}
    >
      {button}
    </FileButton>
  );
}

/** A browser never learns where a folder is, so linking one needs its path typed. */
function PathForm({ agentId }: Target): ReactNode {
  const { t } = useTranslation('skills');
  const [typed, setTyped] = useState('');
  // Windows puts quotes around a copied path.
  const path = typed.trim().replace(/^"(.*)"$/, '$1');
  return (
    <Group
      component="form"
      gap={8}
      w="100%"
      maw={440}
      wrap="nowrap"
      onSubmit={(event) => {
        event.preventDefault();
        importFrom([path], agentId);
      }}
    >
      <TextInput
        flex={1}
        aria-label={t('add.path')}
        placeholder={t('add.pathHint')}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <Button type="submit" variant="default" disabled={!path}>
        {t('add.open')}
      </Button>
    </Group>
  );
}

/** The drop itself is taken by `SkillImportOverlay`, anywhere in the window. */
export function SkillDropZone({ agentId }: Target): ReactNode {
  const { t } = useTranslation('skills');
  return (
    <Stack className={classes.dropZone} align="center" gap="md" data-skill-target={agentId}>
      <Stack align="center" gap={4}>
        <IconFolderDown size={32} color="var(--mantine-color-honey-text)" />
        <Text size="md" fw={600}>
          {t('add.drop')}
        </Text>
        <Text c="dimmed" ta="center" maw={440}>
          {t('add.dropHint')}
        </Text>
      </Stack>
      <Group gap={8} justify="center">
        <ChooseFiles folder agentId={agentId} />
        <ChooseFiles agentId={agentId} />
        <Button
          variant="default"
          leftSection={<IconPlus size={16} />}
          onClick={() => modals.open({ title: t('new.title'), children: <NewSkillForm agentId={agentId} /> })}
        >
          {t('new.title')}
        </Button>
      </Group>
      {!window.skep && <PathForm agentId={agentId} />}
    </Stack>
  );
}

export function openAddSkills({ agentId }: Target = {}): void {
  modals.open({
    title: translate(agentId ? 'skills:add.skillTitle' : 'skills:add.agentTitle'),
    size: 'lg',
    children: <SkillDropZone agentId={agentId} />,
  });
}
