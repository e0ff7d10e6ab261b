import { Badge, Button, Select, Text, Tooltip } from '@mantine/core';
import { IconDownload, IconFolderOpen, IconPlus, IconUnlink } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { transfer, trpc, type Agent } from '../../../api/client.ts';
import { Copyable, IconButton, Loading, confirmDanger, download, notifyError } from '../../../kit/index.ts';
import { openAddSkills } from '../add/drop-zone.tsx';
import classes from '../skills.module.css';
import { openDrafts } from './drafts.ts';
import { SkillEditor } from './editor.tsx';

type HeldSkill = Agent['skills'][number];

async function exportSkill(folder: string): Promise<void> {
  const archive = await transfer(`export?${new URLSearchParams({ folder })}`);
  download(`${folder.split(/[\\/]/).at(-1)}.zip`, await archive.blob(), 'application/zip');
}

function SkillActions({ agent, skill: { folder, name } }: { agent: Agent; skill: HeldSkill }): ReactNode {
  const { t } = useTranslation('skills');
  const setSkills = useMutation(trpc.agents.setSkills.mutationOptions());
  const exporting = useMutation({ mutationFn: exportSkill });
  const detach = (): void =>
    confirmDanger({
      title: t('detach.title', { name: name ?? folder }),
      body: t('detach.body', { folder }),
      action: t('remove'),
      onConfirm: () =>
        setSkills.mutate({ id: agent.id, skills: agent.skills.filter((skill) => skill.folder !== folder) }),
    });
  return (
    <>
      {window.skep && (
        <IconButton
          icon={IconFolderOpen}
          label={t('reveal')}
          onClick={() => void window.skep?.reveal(folder).catch(notifyError)}
        />
      )}
      <IconButton
        icon={IconDownload}
        label={t('exportZip')}
        loading={exporting.isPending}
        onClick={() => exporting.mutate(folder)}
      />
      {agent.skills.length > 1 && (
        <IconButton icon={IconUnlink} label={t('detach.action')} onClick={detach} />
      )}
    </>
  );
}

function OpenSkill({ agent, skill }: { agent: Agent; skill: HeldSkill }): ReactNode {
  const { data: drafts, error } = useQuery({
    // Under the router's name, so that it is tried again when the host comes back.
    queryKey: [['skills', 'openDrafts'], skill.folder],
    queryFn: () => openDrafts(skill.folder),
    gcTime: 0,
  });
  return drafts ? <SkillEditor agent={agent} skill={skill} drafts={drafts} /> : <Loading error={error} />;
}

/** The Skill tab of an agent. */
export function AgentSkills({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('skills');
  const [chosen, choose] = useState<string | null>(null);
  const skill = agent.skills.find(({ folder }) => folder === chosen) ?? agent.skills.at(-1);
  if (!skill) return null;
  const keeping = skill.linked ? 'link' : 'copy';
  return (
    <div className={classes.column}>
      <div className={classes.bar}>
        {agent.skills.length > 1 && (
          <Select
            size="xs"
            flex="none"
            aria-label={t('tab')}
            value={skill.folder}
            onChange={choose}
            data={agent.skills.map(({ folder, name }) => ({ value: folder, label: name ?? folder }))}
          />
        )}
        <Tooltip label={t(`picker.${keeping}Hint`)}>
          <Badge flex="none">{t(`keeping.${keeping}`)}</Badge>
        </Tooltip>
        <Text component="div" c="dimmed" flex={1} miw={0}>
          <Copyable label={t('add.path')} value={skill.folder} />
        </Text>
        <SkillActions agent={agent} skill={skill} />
        <Button
          size="xs"
          flex="none"
          variant="default"
          leftSection={<IconPlus size={14} />}
          onClick={() => openAddSkills({ agentId: agent.id })}
        >
          {t('add.skillTitle')}
        </Button>
      </div>
      <OpenSkill key={skill.folder} agent={agent} skill={skill} />
    </div>
  );
}
