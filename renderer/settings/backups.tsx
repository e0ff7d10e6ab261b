import { Alert, Button, Checkbox, Group, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { modals } from '@mantine/modals';
import { IconFolder } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../api/client.ts';
import { PassphraseFields } from '../features/identity/passphrase-fields.tsx';
import {
  Copyable,
  DialogForm,
  ErrorNote,
  fieldText,
  formatDateTime,
  IconButton,
  IN_DIALOG,
  notify,
  Section,
  SettingRow,
  SettingRows,
} from '../kit/index.ts';

function FolderInput({ label, initial }: { label: string; initial: string }): ReactNode {
  const { t } = useTranslation('settings');
  const [path, setPath] = useInputState(initial);
  const pick = (): void => void window.skep?.pickFolders().then(([picked]) => picked && setPath(picked));
  return (
    <TextInput
      data-autofocus
      required
      name="folder"
      label={label}
      value={path}
      onChange={setPath}
      rightSection={window.skep && <IconButton icon={IconFolder} label={t('backup.pick')} onClick={pick} />}
    />
  );
}

function BackUpForm({ folder }: { folder: string }): ReactNode {
  const { t } = useTranslation('settings');
  const [portable, setPortable] = useInputState(false);
  const backUp = useMutation(
    trpc.data.backUp.mutationOptions({
      ...IN_DIALOG,
      onSuccess({ path }) {
        modals.closeAll();
        notify(t('backup.done', { path }));
      },
    }),
  );
  const submit = (fields: FormData): void =>
    backUp.mutate({ folder: fieldText(fields, 'folder'), passphrase: fieldText(fields, 'passphrase') });
  return (
    <DialogForm action={t('backup.create')} request={backUp} onSubmit={submit}>
      <FolderInput label={t('backup.into')} initial={folder} />
      <Checkbox
        label={t('backup.passphrase')}
        description={t('backup.passphraseHint')}
        checked={portable}
        onChange={setPortable}
      />
      {portable && <PassphraseFields isNew />}
    </DialogForm>
  );
}

function RestoreForm({ path }: { path: string }): ReactNode {
  const { t } = useTranslation('settings');
  const restore = useMutation(
    trpc.data.restore.mutationOptions({ ...IN_DIALOG, onSuccess: () => modals.closeAll() }),
  );
  return (
    <DialogForm
      action={t('backup.restoreAtStart')}
      request={restore}
      onSubmit={(fields) => restore.mutate({ path: fieldText(fields, 'folder') ?? '' })}
    >
      <Text>{t('backup.restoreHint')}</Text>
      <FolderInput label={t('backup.from')} initial={path} />
    </DialogForm>
  );
}

export function Backups(): ReactNode {
  const { t } = useTranslation('settings');
  const { data, error } = useQuery(trpc.data.backups.queryOptions());
  const cancel = useMutation(trpc.data.cancelRestore.mutationOptions());
  if (!data) return <ErrorNote error={error} />;
  const { folder, backups, staged } = data;
  const askToRestore = (path: string): void =>
    void modals.open({ title: t('backup.restoreTitle'), children: <RestoreForm path={path} /> });
  const actions = (
    <>
      <Button variant="default" onClick={() => askToRestore('')}>
        {t('backup.restoreOther')}
      </Button>
      <Button
        onClick={() => modals.open({ title: t('backup.create'), children: <BackUpForm folder={folder} /> })}
      >
        {t('backup.open')}
      </Button>
    </>
  );
  return (
    <Section title={t('backup.title')} description={t('backup.hint')} actions={actions}>
      {staged && (
        <Alert color="honey" p="sm">
          <Group justify="space-between" wrap="nowrap">
            {t('backup.staged', { when: formatDateTime(staged.createdAt) })}
            <Button variant="default" size="xs" flex="none" onClick={() => cancel.mutate()}>
              {t('cancel')}
            </Button>
          </Group>
        </Alert>
      )}
      <SettingRows>
        {backups.length === 0 && (
          <Text c="dimmed" p="md">
            {t('backup.none')}
          </Text>
        )}
        {backups.map(({ path, createdAt, replaced }) => (
          <SettingRow
            key={path}
            label={
              replaced ? t('backup.replaced', { when: formatDateTime(createdAt) }) : formatDateTime(createdAt)
            }
            description={<Copyable label={t('backup.from')} value={path} />}
          >
            {(names) => (
              <Button
                variant="default"
                size="xs"
                aria-describedby={names['aria-labelledby']}
                onClick={() => askToRestore(path)}
              >
                {t('backup.restore')}
              </Button>
            )}
          </SettingRow>
        ))}
      </SettingRows>
    </Section>
  );
}
