import { Button, Menu, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import {
  IconCopy,
  IconCopyPlus,
  IconDots,
  IconFolderOpen,
  IconPencil,
  IconPlayerPlayFilled,
  IconPlayerStopFilled,
  IconTrash,
} from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, trpc } from '../api/client.ts';
import { DialogForm, fieldText, IconButton, IN_DIALOG, notify, notifyError } from '../kit/index.ts';
import { isOn, removeAgent, startAgents, stopAgents } from './actions.tsx';

/** One button for both, so that the focus stays on it. A start that hangs can be stopped. */
export function PowerButton({ agent, prominent }: { agent: Agent; prominent?: boolean }): ReactNode {
  const { t } = useTranslation('agents');
  const on = isOn(agent);
  const verb = on ? 'stop' : 'start';
  return (
    <Button
      size={prominent ? 'sm' : 'xs'}
      miw={prominent ? 84 : 72}
      variant={prominent && !on ? 'filled' : 'default'}
      aria-label={t(`${verb}Named`, { name: agent.name })}
      leftSection={on ? <IconPlayerStopFilled size={12} /> : <IconPlayerPlayFilled size={12} />}
      onClick={() => (on ? stopAgents : startAgents)([agent])}
    >
      {t(verb)}
    </Button>
  );
}

function RenameForm({ agent: { id, name } }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  const rename = useMutation(
    trpc.agents.rename.mutationOptions({ ...IN_DIALOG, onSuccess: () => modals.closeAll() }),
  );
  return (
    <DialogForm
      action={t('save')}
      request={rename}
      onSubmit={(fields) => rename.mutate({ id, name: fieldText(fields, 'name') ?? '' })}
    >
      <TextInput
        data-autofocus
        required
        name="name"
        label={t('name')}
        description={t('renameHint')}
        maxLength={100}
        defaultValue={name}
        onFocus={({ target }) => target.select()}
      />
    </DialogForm>
  );
}

export function AgentMenu({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  const { id, name, url, did } = agent;
  const folder = agent.code ? agent.code.folder : agent.skills[0]?.folder;
  const duplicate = useMutation(
    trpc.agents.duplicate.mutationOptions({
      onSuccess: (copy) => notify(t('duplicated', { name: copy.name })),
    }),
  );
  const copy = (text: string): void =>
    void navigator.clipboard.writeText(text).then(() => notify(t('copied')), notifyError);
  return (
    <Menu width={200}>
      <Menu.Target>
        <IconButton icon={IconDots} label={t('more', { name })} loading={duplicate.isPending} />
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<IconCopy size={15} />} disabled={!url} onClick={() => url && copy(url)}>
          {t('copyNamed', { name: t('url') })}
        </Menu.Item>
        <Menu.Item leftSection={<IconCopy size={15} />} onClick={() => copy(did)}>
          {t('copyNamed', { name: 'DID' })}
        </Menu.Item>
        {window.skep && folder && (
          <Menu.Item
            leftSection={<IconFolderOpen size={15} />}
            onClick={() => void window.skep?.reveal(folder)}
          >
            {t('reveal')}
          </Menu.Item>
        )}
        <Menu.Divider />
        <Menu.Item
          leftSection={<IconPencil size={15} />}
          onClick={() => modals.open({ title: t('rename'), children: <RenameForm agent={agent} /> })}
        >
          {t('rename')}
        </Menu.Item>
        {!agent.code && (
          <Menu.Item leftSection={<IconCopyPlus size={15} />} onClick={() => duplicate.mutate({ id })}>
            {t('duplicate')}
          </Menu.Item>
        )}
        <Menu.Divider />
        <Menu.Item
          color="red"
          leftSection={<IconTrash size={15} />}
          onClick={() => void removeAgent(agent).catch(notifyError)}
        >
          {t('remove')}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
