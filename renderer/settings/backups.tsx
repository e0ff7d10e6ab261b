import { Alert, Button, Group, PasswordInput, Stack, Text, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { IconFolder } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../api/client.ts';
import {
  Copyable,
  ErrorNote,
  formatDateTime,
  IconButton,
  notify,
  Section,
  SettingRow,
  SettingRows,
} from '../kit/index.ts';

function FolderInput({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (path: string) => void;
}): ReactNode {
  const { t } = useTranslation('settings');
  const pick = (): void => void window.skep?.pickFolders().then(([path]) => path && onChange(path));
  return (
    <TextInput
      data-autofocus
      label={label}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      rightSection={window.skep && <IconButton icon={IconFolder} label={t('backup.pick')} onClick={pick} />}
    />
  );
}

function BackUpForm({ defaultFolder }: { defaultFolder: string }): ReactNode {
  const { t } = useTranslation('settings');
  const [folder, setFolder] = useState(defaultFolder);
  const [passphrase, setPassphrase] = useState('');
  const [repeated, setRepeated] = useState('');
  const backUp = useMutation(
    trpc.data.backUp.mutationOptions({
      meta: { inline: true },
      onSuccess({ path }) {
        modals.closeAll();
        notify(t('backup.done', { path }));
      },
    }),
  );
  return (
    <Stack>
      <FolderInput label={t('backup.into')} value={folder} onChange={setFolder} />
      <PasswordInput
        label={t('backup.passphrase')}
        description={t('backup.passphraseHint')}
        value={passphrase}
        onChange={({ target }) => setPassphrase(target.value)}
      />
      {passphrase && (
        <PasswordInput
          label={t('backup.repeat')}
          value={repeated}
          onChange={({ target }) => setRepeated(target.value)}
        />
      )}
      <ErrorNote error={backUp.error} />
      <Button
        ml="auto"
        disabled={!folder.trim() || (passphrase !== '' && passphrase !== repeated)}
        loading={backUp.isPending}
        onClick={() => backUp.mutate({ folder: folder.trim(), passphrase: passphrase || undefined })}
      >
        {t('backup.create')}
      </Button>
    </Stack>
  );
}

function RestoreForm({ defaultPath }: { defaultPath: string }): ReactNode {
  const { t } = useTranslation('settings');
  const [path, setPath] = useState(defaultPath);
  const restore = useMutation(
    trpc.data.restore.mutationOptions({ meta: { inline: true }, onSuccess: () => modals.closeAll() }),
  );
  return (
    <Stack>
      <Text>{t('backup.restoreHint')}</Text>
      <FolderInput label={t('backup.from')} value={path} onChange={setPath} />
      <ErrorNote error={restore.error} />
      <Button
        ml="auto"
        disabled={!path.trim()}
        loading={restore.isPending}
        onClick={() => restore.mutate({ path: path.trim() })}
      >
        {t('backup.restoreAtStart')}
      </Button>
    </Stack>
  );
}

export function Backups(): ReactNode {
  const { t } = useTranslation('settings');
  const { data, error } = useQuery(trpc.data.backups.queryOptions());
  const cancel = useMutation(trpc.data.cancelRestore.mutationOptions());
  if (!data) return <ErrorNote error={error} />;
  const { folder, backups, staged } = data;
  const askToRestore = (path: string): void =>
    void modals.open({ title: t('backup.restoreTitle'), children: <RestoreForm defaultPath={path} /> });
  const actions = (
    <>
      <Button variant="default" onClick={() => askToRestore('')}>
        {t('backup.restoreOther')}
      </Button>
      <Button
        onClick={() =>
          modals.open({ title: t('backup.create'), children: <BackUpForm defaultFolder={folder} /> })
        }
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
