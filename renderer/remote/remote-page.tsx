import { Button, Table } from '@mantine/core';
import { IconKey, IconPlus, IconTrash, IconWorld } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { AgentName } from '../agents/agent-name.tsx';
import classes from '../agents/agents.module.css';
import { Avatar } from '../agents/avatar.tsx';
import { trpc } from '../api/client.ts';
import { forgetOrphanedDrafts } from '../api/orphaned-drafts.ts';
import type { Slot } from '../app/slots.ts';
import { Tabbed } from '../app/tabbed.tsx';
import { RemoteRawRpcTab } from '../features/wire/raw-rpc.tsx';
import { confirmDanger, Copyable, Empty, IconButton, Loading, Page } from '../kit/index.ts';
import { openRemoteForm, type Remote } from './add-remote.tsx';
import { CardVerdict, RemoteCard } from './remote-card.tsx';
import { RemoteChat } from './remote-chat.tsx';

const TRY: Slot<{ remote: Remote }> = { id: 'try', label: 'chat:title', component: RemoteChat };
const TABS: (typeof TRY)[] = [
  TRY,
  { id: 'card', label: 'agents:form.card', component: RemoteCard },
  { id: 'rpc', label: 'wire:tab', component: RemoteRawRpcTab },
];

function RemoteAgent({ remote, tab }: { remote: Remote; tab?: string }): ReactNode {
  const { t } = useTranslation('remote');
  const { id, name, url, asksForCredentials, credentials } = remote;
  const { id: current, component: Tab } = TABS.find((each) => each.id === tab) ?? TRY;
  const remove = useMutation(trpc.remote.remove.mutationOptions({ onSuccess: forgetOrphanedDrafts }));
  const askToRemove = (): void =>
    confirmDanger({
      title: t('removeTitle', { name }),
      body: t('removeBody'),
      action: t('remove'),
      onConfirm: () => remove.mutate({ id }),
    });
  return (
    <Page
      title={name}
      icon={<Avatar name={name} seed={id} />}
      description={<Copyable label={t('agents:url')} value={url} />}
      actions={
        <>
          <Button
            variant={asksForCredentials && !credentials ? 'filled' : 'default'}
            leftSection={<IconKey size={16} />}
            onClick={() => openRemoteForm(remote)}
          >
            {t('setCredentials')}
          </Button>
          <IconButton icon={IconTrash} label={t('remove')} onClick={askToRemove} />
        </>
      }
    >
      <Tabbed base={`/remote/${id}`} tabs={TABS} current={current}>
        <Tab remote={remote} />
      </Tabbed>
    </Page>
  );
}

function RemoteTable({ remotes }: { remotes: Remote[] }): ReactNode {
  const { t } = useTranslation('agents');
  return (
    <div className={classes.list}>
      <Table className={classes.table} withRowBorders={false} verticalSpacing={10}>
        <Table.Thead className={classes.agent}>
          <Table.Tr>
            <Table.Th>{t('column.agent')}</Table.Th>
            <Table.Th w="32%">{t('url')}</Table.Th>
            <Table.Th w={160}>{t('form.card')}</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {remotes.map((remote) => (
            <Table.Tr key={remote.id} className={classes.agent}>
              <Table.Td>
                <AgentName agent={remote} href={`/remote/${remote.id}`} />
              </Table.Td>
              <Table.Td>
                <Copyable label={t('url')} value={remote.url} />
              </Table.Td>
              <Table.Td>
                <CardVerdict problems={remote.problems} />
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

export function RemotePage(): ReactNode {
  const { t } = useTranslation('remote');
  const [, , id, tab] = useLocation()[0].split('/');
  const { data: remotes, error } = useQuery(trpc.remote.list.queryOptions());
  if (!remotes)
    return (
      <Page title={t('title')}>
        <Loading error={error} />
      </Page>
    );
  const remote = remotes.find((each) => each.id === id);
  if (remote) return <RemoteAgent key={id} remote={remote} tab={tab} />;
  const add = (
    <Button leftSection={<IconPlus size={16} />} onClick={() => openRemoteForm()}>
      {t('addRemote')}
    </Button>
  );
  return (
    <Page title={t('title')} actions={remotes.length > 0 && add}>
      {remotes.length > 0 ? (
        <RemoteTable remotes={remotes} />
      ) : (
        <Empty icon={IconWorld} title={t('empty')} description={t('emptyHint')}>
          {add}
        </Empty>
      )}
    </Page>
  );
}
