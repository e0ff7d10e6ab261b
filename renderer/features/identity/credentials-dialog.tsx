import { Button, Modal, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { ShownCredentials } from '../../../main/host/api/identity.ts';
import { Copyable, Facts, formatDateTime } from '../../kit/index.ts';

interface CredentialsDialogProps {
  credentials: ShownCredentials;
  onClose: () => void;
}

export function CredentialsDialog({ credentials, onClose }: CredentialsDialogProps): ReactNode {
  const { t } = useTranslation('identity');
  const fact = (name: string, value: string): [string, ReactNode] => {
    const label = t(`credentials.${name}`);
    return [label, <Copyable label={label} value={value} />];
  };
  const items: [string, ReactNode][] =
    'token' in credentials
      ? [fact('token', credentials.token), [t('credentials.expires'), formatDateTime(credentials.expiresAt)]]
      : [
          fact('id', credentials.did),
          fact('secret', credentials.clientSecret),
          fact('tokenUrl', credentials.tokenUrl),
        ];
  return (
    <Modal opened onClose={onClose} title={t('credentials.title')} size={680} closeOnClickOutside={false}>
      <Stack gap="sm">
        <Text>{t('credentials.once')}</Text>
        <Paper withBorder p="md">
          <Facts items={items} />
        </Paper>
        <Text c="dimmed">
          {t('token' in credentials ? 'credentials.bearerUse' : 'credentials.signingUse')}
        </Text>
        <Button ml="auto" onClick={onClose}>
          {t('credentials.done')}
        </Button>
      </Stack>
    </Modal>
  );
}
