import { IconGavel } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { forgetOrphanedDrafts } from '../../api/orphaned-drafts.ts';
import { Empty, ErrorNote, notifyError, Page, PageBody } from '../../kit/index.ts';
import { RequestForm } from './request-form.tsx';
import { RoundView } from './round-view.tsx';

export function NegotiationPage(): ReactNode {
  const { t } = useTranslation('negotiation');
  const collect = useMutation(
    trpc.negotiation.collect.mutationOptions({
      meta: { inline: true },
      onSuccess: () => void forgetOrphanedDrafts().catch(notifyError),
    }),
  );
  const latest = useQuery(trpc.negotiation.latest.queryOptions()).data;
  // The host holds the round, so a result that was paid for is still here after a visit to another screen.
  const roundId = collect.isIdle ? latest : collect.data;
  return (
    <Page title={t('title')} description={t('description')}>
      <PageBody wide>
        <RequestForm secondary={Boolean(roundId)} busy={collect.isPending} onSubmit={collect.mutate} />
        <ErrorNote error={collect.error} />
        {roundId && <RoundView key={roundId} roundId={roundId} />}
        {roundId === null && <Empty icon={IconGavel} title={t('empty')} description={t('emptyHint')} />}
      </PageBody>
    </Page>
  );
}
