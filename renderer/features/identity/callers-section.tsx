import { Button, Group, Paper, Table, Text } from '@mantine/core';
import { IconPencil, IconPlus, IconRefresh, IconUserX, IconUsers } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { ShownCredentials } from '../../../main/host/api/identity.ts';
import { useAgentNames } from '../../agents/use-agents.ts';
import { trpc } from '../../api/client.ts';
import {
  Copyable,
  Empty,
  errorBeside,
  ErrorNote,
  IconButton,
  RelativeTime,
  Section,
  confirmDanger,
  formatNumber,
} from '../../kit/index.ts';
import { type Caller, CallerDialog, SCOPE_LABELS } from './caller-dialog.tsx';
import { CredentialsDialog } from './credentials-dialog.tsx';

interface CallerRowProps {
  caller: Caller;
  onEdit: () => void;
  onCredentials: (credentials: ShownCredentials) => void;
}

function TokenState({ caller: { publicKey, tokens } }: { caller: Caller }): ReactNode {
  const { t } = useTranslation('identity');
  if (publicKey) return t('callers.liveTokens', { count: tokens.count });
  if (!tokens.expiresAt) return t('callers.expired');
  return (
    <>
      {t('credentials.expires')} <RelativeTime at={tokens.expiresAt} />
    </>
  );
}

function CallerRow({ caller, onEdit, onCredentials }: CallerRowProps): ReactNode {
  const { t } = useTranslation('identity');
  const { id, name, publicKey, scopes, agentIds, requestsPerMinute } = caller;
  const agentNames = useAgentNames();
  const { callers } = trpc.identity;
  const reissue = useMutation(callers.reissue.mutationOptions({ gcTime: 0, onSuccess: onCredentials }));
  const remove = useMutation(callers.remove.mutationOptions());
  const ask = (what: string, act: (input: { caller: string }) => void) => () =>
    confirmDanger({
      title: t(`callers.${what}.label`, { name }),
      body: t(`callers.${what}.body`),
      action: t(`callers.${what}.action`),
      onConfirm: () => act({ caller: id }),
    });

  return (
    <Table.Tr>
      <Table.Td>
        <Text fw={550} truncate>
          {name}
        </Text>
        {publicKey && (
          <Text component="div" c="dimmed">
            <Copyable label="DID" value={id} />
          </Text>
        )}
      </Table.Td>
      <Table.Td>
        <Text>{t(publicKey ? 'kinds.signing.name' : 'kinds.bearer.name')}</Text>
        <Text c="dimmed" size="xs">
          <TokenState caller={caller} />
        </Text>
      </Table.Td>
      <Table.Td>
        <Text>{scopes.length > 1 ? t('scopes.both') : scopes.map((scope) => t(SCOPE_LABELS[scope]))}</Text>
        <Text c="dimmed" size="xs">
          {requestsPerMinute && t('reach.perMinute', { limit: formatNumber(requestsPerMinute) })}
        </Text>
      </Table.Td>
      <Table.Td>
        <Text lineClamp={2}>
          {agentIds?.map((agentId) => agentNames[agentId] ?? t('reach.removedAgent')).join(', ') ??
            t('reach.all')}
        </Text>
      </Table.Td>
      <Table.Td>
        <Group gap={2} wrap="nowrap" justify="flex-end">
          <IconButton icon={IconPencil} label={t('callers.edit', { name })} onClick={onEdit} />
          <IconButton
            icon={IconRefresh}
            label={t('callers.reissue.label', { name })}
            onClick={ask('reissue', reissue.mutate)}
          />
          <IconButton
            icon={IconUserX}
            label={t('callers.revoke.label', { name })}
            onClick={ask('revoke', remove.mutate)}
          />
        </Group>
      </Table.Td>
    </Table.Tr>
  );
}

export function CallersSection(): ReactNode {
  const { t } = useTranslation('identity');
  const { data: callers, error } = useQuery(trpc.identity.callers.list.queryOptions());
  const [editing, setEditing] = useState<{ caller?: Caller }>();
  const [credentials, setCredentials] = useState<ShownCredentials>();
  const addButton = (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setEditing({})}>
      {t('callers.add')}
    </Button>
  );

  return (
    <Section title={t('callers.title')} description={t('callers.description')} actions={addButton}>
      <ErrorNote error={errorBeside(callers, error)} />
      {callers && (
        <Paper withBorder>
          {callers.length === 0 ? (
            <Empty
              icon={IconUsers}
              title={t('callers.empty.title')}
              description={t('callers.empty.description')}
            />
          ) : (
            <Table layout="fixed" horizontalSpacing="md">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th w="29%">{t('name')}</Table.Th>
                  <Table.Th>{t('callers.kind')}</Table.Th>
                  <Table.Th>{t('callers.rights')}</Table.Th>
                  <Table.Th>{t('reach.agents')}</Table.Th>
                  <Table.Td w={116} />
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {callers.map((caller) => (
                  <CallerRow
                    key={caller.id}
                    caller={caller}
                    onEdit={() => setEditing({ caller })}
                    onCredentials={setCredentials}
                  />
                ))}
              </Table.Tbody>
            </Table>
          )}
        </Paper>
      )}
      {editing && (
        <CallerDialog
          caller={editing.caller}
          onClose={(issued) => {
            setEditing(undefined);
            setCredentials(issued);
          }}
        />
      )}
      {credentials && (
        <CredentialsDialog credentials={credentials} onClose={() => setCredentials(undefined)} />
      )}
    </Section>
  );
}
