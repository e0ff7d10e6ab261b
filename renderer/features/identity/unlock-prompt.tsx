import { Anchor, Button, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { isTRPCClientError } from '@trpc/client';
import { type ReactNode, useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { AppRouter } from '../../../main/host/api/router.ts';
import { type Outputs, queryClient, trpc } from '../../api/client.ts';
import { fieldText, FormDialog, IN_DIALOG } from '../../kit/index.ts';
import { PassphraseFields } from './passphrase-fields.tsx';

interface UnlockDialogProps {
  status: Outputs['identity']['vault']['status'];
  onClose: () => void;
}

export function UnlockDialog({ status, onClose }: UnlockDialogProps): ReactNode {
  const { t } = useTranslation('identity');
  const unlock = useMutation(trpc.identity.vault.unlock.mutationOptions(IN_DIALOG));
  const need = status.needsNewPassphrase ? 'new' : status.backend;
  return (
    <FormDialog
      onClose={onClose}
      title={t(`unlock.${need}.title`)}

      zIndex={300}

      action={t(`unlock.${need}.action`)}
      request={unlock}
      onSubmit={(fields) => unlock.mutate({ passphrase: fieldText(fields, 'passphrase') })}
      cancelLabel={t('unlock.later')}
    >
      <Text>{t(`unlock.${need}.body`)}</Text>
      {need === 'keychain' ? (
        !unlock.error && <Text c="dimmed">{status.keychainProblem}</Text>
      ) : (
        <PassphraseFields isNew={need === 'new'} />
      )}
      {need === 'new' && (
        <Anchor component="button" type="button" mr="auto" onClick={() => unlock.mutate({})}>
          {t('unlock.new.retryKeychain')}
        </Anchor>
      )}
    </FormDialog>
  );
}

/** Goes beside whatever failed for want of the keys. */
export function UnlockButton(): ReactNode {
  const { t } = useTranslation('agents');
  const { data: status } = useQuery(trpc.identity.vault.status.queryOptions());
  const [isOpen, setOpen] = useState(false);
  if (!status?.locked) return null;
  return (
    <>
      <Button size="xs" variant="default" onClick={() => setOpen(true)}>
        {t('openKeys')}
      </Button>
      {isOpen && <UnlockDialog status={status} onClose={() => setOpen(false)} />}
    </>
  );
}

/** Asks while the keys are locked. Once put off, it returns when something fails for want of them. */
export function UnlockPrompt(): ReactNode {
  const { data: status } = useQuery(trpc.identity.vault.status.queryOptions());
  const [putOff, setPutOff] = useState(false);
  useEffect(
    () =>
      queryClient.getMutationCache().subscribe((event) => {
        const error: unknown = event.type === 'updated' && event.mutation.state.error;
        if (isTRPCClientError<AppRouter>(error) && error.data?.reason === 'vault-locked') setPutOff(false);
      }),
    [],
  );
  const isUnlocked = status?.locked === false;
  // The host names only `identity` as changed, but any view may have failed for want of the keys.
  useEffect(() => {
    if (isUnlocked) void queryClient.invalidateQueries({ predicate: ({ state }) => state.error !== null });
  }, [isUnlocked]);
  return status?.locked && !putOff && <UnlockDialog status={status} onClose={() => setPutOff(true)} />;
}
