import { IconGavel } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { Empty, ErrorNote, Page, PageBody } from '../../kit/index.ts';
import { RequestForm } from './request-form.tsx';
import { RoundView } from './round-view.tsx';

export function NegotiationPage(): ReactNode {
  const { t } = useTranslation('negotiation');
  const collect = useMutation(trpc.negotiation.collect.mutationOptions({ meta: { inline: true } }));
  return (
    <Page title={t('title')} description={t('description')}>
      <PageBody wide>
        <RequestForm busy={collect.isPending} onSubmit={collect.mutate} />
        <ErrorNote error={collect.error} />
        {collect.data && <RoundView key={collect.data} roundId={collect.data} />}
        {collect.isIdle && <Empty icon={IconGavel} title={t('empty')} description={t('emptyHint')} />}
      </PageBody>
    </Page>
  );
}
