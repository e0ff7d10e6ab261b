import { Button } from '@mantine/core';
import { IconCrown, IconListDetails, IconPlayerStop } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { trpc } from '../../api/client.ts';
import { Empty, ErrorNote, Loading, Page, PageBody, Section } from '../../kit/index.ts';
import { BeeTable } from './bee-table.tsx';
import { Composer } from './composer.tsx';
import { useColony } from './data.ts';
import { Joining } from './joining.tsx';

export function ColonyPage(): ReactNode {
  const { t } = useTranslation('colony');
  const { data: status, error } = useColony();
  const turnOn = useMutation(trpc.colony.turnOn.mutationOptions({ meta: { inline: true } }));
  const turnOff = useMutation(trpc.colony.turnOff.mutationOptions());
  if (!status)
    return (
      <Page title={t('title')}>
        <Loading error={error} />
      </Page>
    );

  const { on, members, waiting, agentId } = status;
  if (!on) {
    const failure = turnOn.isPending ? undefined : (status.failure ?? turnOn.error);
    const start = (
      <Button loading={turnOn.isPending} onClick={() => turnOn.mutate()}>
        {t('turnOn')}
      </Button>
    );
    return (
      <Page title={t('title')} description={failure && t('off.title')} actions={failure && start}>
        {failure ? (
          <PageBody>
            <ErrorNote error={failure} />
            <Joining status={status} />
          </PageBody>
        ) : (
          <Empty icon={IconCrown} title={t('off.title')} description={t('off.description')}>
            {start}
          </Empty>
        )}
      </Page>
    );
  }

  const actions = (
    <>
      <Button
        variant="default"
        component={Link}
        href={`/agents/${agentId}/tasks`}
        leftSection={<IconListDetails size={16} />}
      >
        {t('tasks:title')}
      </Button>
      <Button
        variant="default"
        leftSection={<IconPlayerStop size={16} />}
        loading={turnOff.isPending}
        onClick={() => turnOff.mutate()}
      >
        {t('turnOff')}
      </Button>
    </>
  );
  const online = t('onlineOf', {
    online: members.filter((member) => member.online).length,
    total: members.length,
  });
  return (
    <Page
      title={t('title')}
      description={
        members.length > 0 && (waiting > 0 ? `${online} · ${t('waiting', { count: waiting })}` : online)
      }
      actions={actions}
    >
      <PageBody>
        <Section title={t('bees')} description={members.length === 0 && t('noBees')}>
          {members.length > 0 && <BeeTable members={members} />}
        </Section>
        {status.steps.length > 0 && <Composer steps={status.steps} />}
        <Joining status={status} />
      </PageBody>
    </Page>
  );
}
