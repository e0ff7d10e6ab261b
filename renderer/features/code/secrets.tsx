import { Button, Group, PasswordInput, TextInput } from '@mantine/core';
import { IconPlus, IconTrash } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import {
  confirmDanger,
  fieldText,
  FormDialog,
  IconButton,
  IN_DIALOG,
  Section,
  SettingRow,
  SettingRows,
} from '../../kit/index.ts';

/** An empty `name` is a new variable. */
function SecretDialog({ id, name, onClose }: { id: string; name: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation('code');
  const save = useMutation(trpc.code.setSecret.mutationOptions({ ...IN_DIALOG, onSuccess: onClose }));
  return (
    <FormDialog
      title={name ? t('secrets.setNamed', { name }) : t('secrets.add')}
      action={t('secrets.save')}
      request={save}
      onClose={onClose}
      onSubmit={(fields) =>
        save.mutate({ id, name: fieldText(fields, 'name') ?? name, value: fieldText(fields, 'value') ?? '' })
      }
    >
      {!name && (
        <TextInput
          name="name"
          label={t('secrets.name')}
          placeholder="OPENROUTER_API_KEY"
          required
          data-autofocus
        />
      )}
      <PasswordInput
        name="value"
        label={t('secrets.value')}
        autoComplete="off"
        required
        data-autofocus={name || undefined}
      />
    </FormDialog>
  );
}

export function Secrets({
  id,
  stored,
  wanted,
}: {
  id: string;
  stored: string[];
  wanted: string[];
}): ReactNode {
  const { t } = useTranslation('code');
  const [editing, setEditing] = useState<string>();
  const remove = useMutation(trpc.code.setSecret.mutationOptions());
  const names = [...new Set([...stored, ...wanted])].sort();
  const confirmRemoval = (name: string): void =>
    confirmDanger({
      title: t('secrets.removeNamed', { name }),
      body: t('secrets.removeBody'),
      action: t('secrets.remove'),
      onConfirm: () => remove.mutate({ id, name }),
    });
  const addButton = (
    <Button variant="default" leftSection={<IconPlus size={16} />} onClick={() => setEditing('')}>
      {t('secrets.add')}
    </Button>
  );
  return (
    <Section title={t('secrets.title')} description={t('secrets.hint')} actions={addButton}>
      {names.length > 0 && (
        <SettingRows>
          {names.map((name) => (
            <SettingRow
              key={name}
              label={name}
              description={t(stored.includes(name) ? 'secrets.stored' : 'secrets.wanted')}
            >
              {() => (
                <Group gap={8} wrap="nowrap">
                  {stored.includes(name) && (
                    <IconButton
                      icon={IconTrash}
                      label={t('secrets.removeNamed', { name })}
                      onClick={() => confirmRemoval(name)}
                    />
                  )}
                  <Button
                    size="xs"
                    variant="default"
                    aria-label={t('secrets.setNamed', { name })}
                    onClick={() => setEditing(name)}
                  >
                    {t('secrets.set')}
                  </Button>
                </Group>
              )}
            </SettingRow>
          ))}
        </SettingRows>
      )}
      {editing !== undefined && <SecretDialog id={id} name={editing} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}
