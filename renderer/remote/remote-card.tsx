import { Alert, Button, List, Paper } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../api/client.ts';
import { CodeBlock, Copyable, Facts, notify, PageBody, Section, StateBadge } from '../kit/index.ts';
import type { Remote } from './add-remote.tsx';

export function CardVerdict({ problems }: Pick<Remote, 'problems'>): ReactNode {
  const { t } = useTranslation('remote');
  const count = problems.length;
  return (
    <StateBadge tone={count > 0 ? 'warn' : 'good'}>
      {count > 0 ? t('problems', { count }) : t('cardFine')}
    </StateBadge>
  );
}

export function RemoteCard({ remote }: { remote: Remote }): ReactNode {
  const { t } = useTranslation('remote');
  const { url, description, problems, dialect, binding, did, publicKey, credentials, skills, card } = remote;
  const check = useMutation(trpc.remote.add.mutationOptions({ onSuccess: () => notify(t('checked')) }));
  const again = (
    <Button variant="default" loading={check.isPending} onClick={() => check.mutate({ url })}>
      {t('checkAgain')}
    </Button>
  );
  return (
    <PageBody>
      <Section title={t('agents:form.about')} description={description} actions={again}>
        {problems.length > 0 && (
          <Alert color="honey" p="sm" icon={<IconAlertTriangle size={18} />}>
            <List size="sm">
              {problems.map((problem) => (
                <List.Item key={problem}>{problem}</List.Item>
              ))}
            </List>
          </Alert>
        )}
        <Paper withBorder p="md">
          <Facts
            items={[
              [t('protocol'), `${dialect === 'bindu' ? 'Bindu' : `A2A ${dialect}`} · ${binding}`],
              ['DID', did && <Copyable label="DID" value={did} />],
              [t('pinnedKey'), publicKey && <Copyable label={t('pinnedKey')} value={publicKey} />],
              [t('credentials'), t(`kind.${credentials ?? 'none'}`)],
              [t('skills'), skills.map(({ name }) => name).join(', ')],
            ]}
          />
        </Paper>
      </Section>
      <Section title={t('agents:form.card')}>
        <CodeBlock
          label={t('agents:form.card')}
          value={JSON.stringify(card, null, 2)}
          maxHeight="max(420px, 100vh - 480px)"
        />
      </Section>
    </PageBody>
  );
}
