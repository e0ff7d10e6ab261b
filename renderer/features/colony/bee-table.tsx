import { Anchor, Box, Paper, Progress, Table, Text, Title, VisuallyHidden } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { trpc } from '../../api/client.ts';
import { formatNumber, IconButton, RelativeTime, StateBadge } from '../../kit/index.ts';
import classes from './colony.module.css';
import { type ColonyStatus, useColony } from './data.ts';

type Members = ColonyStatus['members'];

function BeeRow({ member }: { member: Members[number] }): ReactNode {
  const { t } = useTranslation('colony');
  const { id, name, endpoint, auth, online, problem, lastHeartbeatAt, working, slots, completed, failed } =
    member;
  const forget = useMutation(trpc.colony.forget.mutationOptions());
  const capabilities = member.capabilities.join(', ');
  return (
    <Table.Tr>
      <Table.Td>
        <Text fw={560} truncate title={member.description}>
          {name}
        </Text>
        <div className={classes.minor}>
          {new URL(endpoint).host} · {t(`auth.${auth}`)}
        </div>
      </Table.Td>
      <Table.Td>
        <Text lineClamp={2} title={capabilities}>
          {capabilities}
        </Text>
      </Table.Td>
      <Table.Td title={problem}>
        <StateBadge tone={online ? 'good' : problem ? 'bad' : 'idle'}>
          {t(online ? 'online' : 'offline')}
        </StateBadge>
        <div className={classes.minor}>
          {lastHeartbeatAt ? (
            <>
              {t('agents:beat')} <RelativeTime at={lastHeartbeatAt} />
            </>
          ) : (
            t('notHeard')
          )}
        </div>
      </Table.Td>
      <Table.Td title={working.join(', ')}>
        {t('places', { working: working.length, slots })}
        <Progress
          mt={6}
          size={4}
          color="blue"
          value={(working.length / slots) * 100}
          aria-label={t('column.load')}
        />
      </Table.Td>
      <Table.Td>
        {t('done', { number: formatNumber(completed) })}
        {failed > 0 && <div className={classes.minor}>{t('failed', { number: formatNumber(failed) })}</div>}
      </Table.Td>
      <Table.Td>
        {!online && (
          <IconButton
            icon={IconX}
            label={t('forget', { name })}
            onClick={() => forget.mutate({ memberId: id })}
          />
        )}
      </Table.Td>
    </Table.Tr>
  );
}

export function BeeTable({ members }: { members: Members }): ReactNode {
  const { t } = useTranslation('colony');
  return (
    <Paper withBorder>
      <Table layout="fixed" verticalSpacing={8} horizontalSpacing="md" aria-label={t('bees')}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th w={210}>{t('column.bee')}</Table.Th>
            <Table.Th>{t('column.capabilities')}</Table.Th>
            <Table.Th w={130}>{t('agents:column.state')}</Table.Th>
            <Table.Th w={100}>{t('column.load')}</Table.Th>
            <Table.Th w={110}>{t('tasks:title')}</Table.Th>
            <Table.Th w={56}>
              <VisuallyHidden>{t('app:actions')}</VisuallyHidden>
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {members.map((member) => (
            <BeeRow key={member.id} member={member} />
          ))}
        </Table.Tbody>
      </Table>
    </Paper>
  );
}

/** The colony's bees, under the host's own agents. Nothing while there are none. */
export function BeesBesideAgents(): ReactNode {
  const { t } = useTranslation('colony');
  const members = useColony().data?.members ?? [];
  if (members.length === 0) return null;
  return (
    <Box px={24} py="lg">
      <Title order={2} mb="sm">
        <Anchor component={Link} href="/colony" inherit c="inherit" underline="hover">
          {t('bees')}
        </Anchor>
      </Title>
      <BeeTable members={members} />
    </Box>
  );
}
