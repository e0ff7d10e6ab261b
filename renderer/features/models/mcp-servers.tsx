import { Badge, Button, Group, Switch, Text } from '@mantine/core';
import { IconPlus, IconTrash } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type Outputs, trpc } from '../../api/client.ts';
import { IconButton, Section, SettingRow, SettingRows, confirmDanger } from '../../kit/index.ts';
import { AddMcpServerDialog } from './mcp-dialog.tsx';

interface ServerRowProps {
  server: Outputs['models']['mcp']['list'][number];
  attached: boolean;
  onAttach: (attached: boolean) => void;
}

function ServerRow({ server: { id, name, address }, attached, onAttach }: ServerRowProps): ReactNode {
  const { t } = useTranslation('models');
  const test = useMutation(trpc.models.mcp.test.mutationOptions());
  const remove = useMutation(trpc.models.mcp.remove.mutationOptions());
  const confirmRemoval = (): void =>
    confirmDanger({
      title: t('removeNamed', { name }),
      body: t('mcp.removeBody'),
      action: t('remove'),
      onConfirm: () => remove.mutate({ id }),
    });
  const description = (
    <>
      <Text inherit truncate>
        {address.transport === 'http' ? address.url : [address.command, ...address.args].join(' ')}
      </Text>
      {test.data && (
        <Group gap={4} mt={6} role="status">
          {t('mcp.tools', { count: test.data.length })}
          {test.data.map((tool) => (
            <Badge key={tool.name} title={tool.description}>
              {tool.name}
            </Badge>
          ))}
        </Group>
      )}
    </>
  );
  return (
    <SettingRow label={name} description={description}>
      {(names) => (
        <Group gap={8} wrap="nowrap">
          <Button size="xs" variant="default" loading={test.isPending} onClick={() => test.mutate({ id })}>
            {t('test')}
          </Button>
          <IconButton icon={IconTrash} label={t('removeNamed', { name })} onClick={confirmRemoval} />
          <Switch {...names} checked={attached} onChange={({ target }) => onAttach(target.checked)} />
        </Group>
      )}
    </SettingRow>
  );
}

/** The host's MCP servers, with a switch for each that attaches it to one agent. */
export function McpSection({
  attached,
  onAttach,
}: {
  attached: string[];
  onAttach: (id: string, attached: boolean) => void;
}): ReactNode {
  const { t } = useTranslation('models');
  const servers = useQuery(trpc.models.mcp.list.queryOptions()).data ?? [];
  const [adding, setAdding] = useState(false);
  const addButton = (
    <Button variant="default" leftSection={<IconPlus size={16} />} onClick={() => setAdding(true)}>
      {t('mcp.add')}
    </Button>
  );
  return (
    <Section title={t('mcp.title')} description={t('mcp.hint')} actions={addButton}>
      {servers.length > 0 && (
        <SettingRows>
          {servers.map((server) => (
            <ServerRow
              key={server.id}
              server={server}
              attached={attached.includes(server.id)}
              onAttach={(on) => onAttach(server.id, on)}
            />
          ))}
        </SettingRows>
      )}
      {adding && <AddMcpServerDialog onAdded={(id) => onAttach(id, true)} onClose={() => setAdding(false)} />}
    </Section>
  );
}
