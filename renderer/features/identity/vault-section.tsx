import { Button, Group, Paper, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import {
  errorBeside,
  ErrorNote,
  fieldText,
  FormDialog,
  IN_DIALOG,
  notify,
  Section,
  StateBadge,
} from '../../kit/index.ts';
import { PassphraseFields } from './passphrase-fields.tsx';
import { UnlockDialog } from './unlock-prompt.tsx';

type Backend = 'keychain' | 'passphrase';

function ProtectDialog({ backend, onClose }: { backend: Backend; onClose: () => void }): ReactNode {
  const { t } = useTranslation('identity');
  const onSuccess = (): void => {
    notify(t('saved'));
    onClose();
  };
  const protect = useMutation(trpc.identity.vault.protect.mutationOptions({ ...IN_DIALOG, onSuccess }));
  return (
    <FormDialog
      onClose={onClose}
      title={t(`vault.protect.${backend}.title`)}
      action={t('save')}
      request={protect}
      onSubmit={(fields) => protect.mutate({ passphrase: fieldText(fields, 'passphrase') })}
    >
      <Text>{t(`vault.protect.${backend}.body`)}</Text>
      {backend === 'passphrase' && <PassphraseFields isNew />}
    </FormDialog>
  );
}

export function VaultSection(): ReactNode {
  const { t } = useTranslation('identity');
  const { data: status, error } = useQuery(trpc.identity.vault.status.queryOptions());
  const [dialog, setDialog] = useState<Backend | 'unlock'>();
  const close = (): void => setDialog(undefined);
  const button = (opens: typeof dialog, label: string): ReactNode => (
    <Button variant="default" onClick={() => setDialog(opens)}>
      {t(label)}
    </Button>
  );
  return (
    <Section title={t('vault.title')} description={t('vault.description')}>
      <ErrorNote error={errorBeside(status, error)} />
      {status && (
        <Paper withBorder p="md">
          <Group justify="space-between" gap="xs">
            <Group gap="sm">
              <StateBadge tone={status.locked ? 'warn' : 'good'}>
                {t(status.locked ? 'vault.locked' : 'vault.unlocked')}
              </StateBadge>
              <Text>{t(`vault.backend.${status.needsNewPassphrase ? 'none' : status.backend}`)}</Text>
            </Group>
            {status.locked ? (
              button('unlock', 'vault.unlock')
            ) : (
              <Group gap={8}>
                {status.backend === 'passphrase' && button('keychain', 'vault.useKeychain')}
                {button(
                  'passphrase',
                  status.backend === 'keychain' ? 'vault.usePassphrase' : 'vault.changePassphrase',
                )}
              </Group>
            )}
          </Group>
        </Paper>
      )}
      {dialog === 'unlock'
        ? status?.locked && <UnlockDialog status={status} onClose={close} />
        : dialog && <ProtectDialog backend={dialog} onClose={close} />}
    </Section>
  );
}
