import { PasswordInput, Select, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useMutation } from '@tanstack/react-query';
import { t as translate } from 'i18next';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { navigate } from 'wouter/use-hash-location';
import { type Inputs, type Outputs, trpc } from '../api/client.ts';
import { DialogForm, fieldText, IN_DIALOG } from '../kit/index.ts';

export type Remote = Outputs['remote']['list'][number];

const KINDS = ['none', 'secret', 'token'] as const;

function credentialsOf(fields: FormData): Inputs['remote']['add']['credentials'] {
  const [token, clientSecret, tokenUrl] = ['token', 'secret', 'tokenUrl'].map((name) =>
    fieldText(fields, name),
  );
  if (token) return { token };
  return clientSecret ? { clientSecret, tokenUrl } : undefined;
}

function RemoteForm({ known }: { known?: Remote }): ReactNode {
  const { t } = useTranslation('remote');
  const [kind, setKind] = useState<(typeof KINDS)[number]>(known ? (known.credentials ?? 'secret') : 'none');
  const add = useMutation(
    trpc.remote.add.mutationOptions({
      ...IN_DIALOG,
      onSuccess({ id }) {
        modals.closeAll();
        navigate(`/remote/${id}`);
      },
    }),
  );
  return (
    <DialogForm
      action={t(known ? 'save' : 'add')}
      request={add}
      onSubmit={(fields) =>
        add.mutate({ url: fieldText(fields, 'url') ?? '', credentials: credentialsOf(fields) })
      }
    >
      <TextInput
        data-autofocus
        required
        name="url"
        type="url"
        label={t('agents:url')}
        placeholder="https://"
        defaultValue={known?.url}
        readOnly={Boolean(known)}
      />
      <Select
        label={t('credentials')}
        data={KINDS.filter((value) => !known || value !== 'none').map((value) => ({
          value,
          label: t(`kind.${value}`),
        }))}
        value={kind}
        onChange={(value) => value && setKind(value)}
      />
      {kind !== 'none' && (
        <PasswordInput
          key={kind}
          required
          name={kind}
          autoComplete="off"
          label={t(`kind.${kind}`)}
          description={t(`kindHint.${kind}`)}
        />
      )}
      {kind === 'secret' && (
        <TextInput
          name="tokenUrl"
          type="url"
          label={t('tokenUrl')}
          description={t('tokenUrlHint')}
          defaultValue={known?.tokenUrl}
        />
      )}
    </DialogForm>
  );
}

/** For a `known` one, asks for new credentials. */
export function openRemoteForm(known?: Remote): void {
  modals.open({
    title: translate(known ? 'remote:setCredentials' : 'remote:addRemote'),
    children: <RemoteForm known={known} />,
  });
}
