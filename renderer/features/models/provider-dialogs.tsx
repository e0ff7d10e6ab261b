import { Button, PasswordInput, Select, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { FormDialog, IN_DIALOG } from '../../kit/index.ts';
import type { Overview, Provider } from './data.ts';

const OTHER = 'other';

export function AddProviderDialog({
  presets,
  onClose,
}: {
  presets: Overview['presets'];
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation('models');
  const [kind, setKind] = useState(presets[0]?.name ?? OTHER);
  const [url, setUrl] = useInputState(presets[0]?.url ?? '');
  const [key, setKey] = useInputState('');
  const add = useMutation(trpc.models.providers.add.mutationOptions({ ...IN_DIALOG, onSuccess: onClose }));

  const submit = (verify: boolean): void =>
    add.mutate({ name: kind === OTHER ? URL.parse(url)?.host || OTHER : kind, url, key, verify });
  const anyway = add.error?.data?.reason?.startsWith('model-') && (
    <Button size="xs" variant="default" ml="auto" onClick={() => submit(false)}>
      {t('providers.addAnyway')}
    </Button>
  );
  return (
    <FormDialog
      title={t('providers.add')}
      action={t('providers.connect')}
      request={add}
      onSubmit={() => submit(true)}
      onClose={onClose}
    >
      <Select
        label={t('providers.kind')}
        data={[...presets.map(({ name }) => name), { value: OTHER, label: t('providers.other') }]}
        value={kind}
        onChange={(picked) => {
          setKind(picked ?? OTHER);
          setUrl(presets.find(({ name }) => name === picked)?.url ?? '');
        }}
      />
      <TextInput
        label={t('address')}
        required
        placeholder="https://example.com/v1"
        value={url}
        onChange={setUrl}
      />
      <PasswordInput
        label={t('providers.key')}
        description={t('providers.keyHint')}
        required={kind !== OTHER && url.startsWith('https:')}
        autoComplete="off"
        data-autofocus
        value={key}
        onChange={setKey}
      />
      {anyway}
    </FormDialog>
  );
}

export function ReplaceKeyDialog({
  provider,
  onClose,
}: {
  provider: Provider;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation('models');
  const [key, setKey] = useInputState('');
  const save = useMutation(
    trpc.models.providers.replaceKey.mutationOptions({ ...IN_DIALOG, onSuccess: onClose }),
  );
  return (
    <FormDialog
      title={t('providers.replaceKey', { name: provider.name })}
      action={t('save')}
      request={save}
      onSubmit={() => save.mutate({ id: provider.id, key })}
      onClose={onClose}
    >
      <PasswordInput
        label={t('providers.key')}
        required
        autoComplete="off"
        data-autofocus
        value={key}
        onChange={setKey}
      />
    </FormDialog>
  );
}
