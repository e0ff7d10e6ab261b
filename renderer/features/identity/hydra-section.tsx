import { Button, Checkbox, Group, Paper, Text, TextInput } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type Outputs, trpc } from '../../api/client.ts';
import {
  errorBeside,
  ErrorNote,
  fieldText,
  FormDialog,
  IN_DIALOG,
  Section,
  StateBadge,
} from '../../kit/index.ts';
import { FULL_REACH, type Reach, ReachFields } from './reach-fields.tsx';

interface HydraDialogProps {
  current: Outputs['identity']['hydra']['get'];
  onClose: () => void;
}

function HydraDialog({ current, onClose }: HydraDialogProps): ReactNode {
  const { t } = useTranslation('identity');
  const [reach, setReach] = useState<Reach>(current ?? FULL_REACH);
  const request = useMutation(trpc.identity.hydra.set.mutationOptions({ ...IN_DIALOG, onSuccess: onClose }));
  const submit = (fields: FormData): void => {
    const adminUrl = fieldText(fields, 'adminUrl') ?? '';
    request.mutate({ settings: { ...reach, adminUrl, allowUnsigned: fields.has('allowUnsigned') } });
  };
  return (
    <FormDialog
      onClose={onClose}
      title={t('hydra.title')}
      size={520}
      action={t('hydra.save')}
      request={request}
      onSubmit={submit}
    >
      <Text>{t('hydra.body')}</Text>
      <TextInput
        data-autofocus
        required
        type="url"
        name="adminUrl"
        label={t('hydra.url')}
        placeholder="http://127.0.0.1:4445"
        defaultValue={current?.adminUrl}
      />
      <Checkbox
        name="allowUnsigned"
        label={t('hydra.allowUnsigned')}
        defaultChecked={current?.allowUnsigned}
      />
      <ReachFields value={reach} onChange={setReach} />
    </FormDialog>
  );
}

export function HydraSection(): ReactNode {
  const { t } = useTranslation('identity');
  const { data: settings, error } = useQuery(trpc.identity.hydra.get.queryOptions());
  const set = useMutation(trpc.identity.hydra.set.mutationOptions());
  const [editing, setEditing] = useState(false);
  return (
    <Section title={t('hydra.title')} description={t('hydra.description')}>
      <ErrorNote error={errorBeside(settings, error)} />
      {settings !== undefined && (
        <Paper withBorder p="md">
          <Group gap={8} wrap="nowrap">
            <StateBadge tone={settings ? 'good' : 'idle'}>
              {t(settings ? 'hydra.on' : 'hydra.off')}
            </StateBadge>
            <Text flex={1} ml={4} truncate>
              {settings?.adminUrl ?? t('hydra.ownOnly')}
            </Text>
            {settings && (
              <Button variant="default" onClick={() => set.mutate({ settings: null })}>
                {t('hydra.turnOff')}
              </Button>
            )}
            <Button variant="default" onClick={() => setEditing(true)}>
              {t(settings ? 'hydra.change' : 'hydra.setUp')}
            </Button>
          </Group>
          {editing && <HydraDialog current={settings} onClose={() => setEditing(false)} />}
        </Paper>
      )}
    </Section>
  );
}
