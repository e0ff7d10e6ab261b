import { Button, Checkbox, Group, Paper, PasswordInput, Text, TextInput } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, trpc } from '../../api/client.ts';
import {
  errorBeside,
  ErrorNote,
  fieldText,
  FormDialog,
  IN_DIALOG,
  Section,
  StateBadge,
} from '../../kit/index.ts';

const TONES = { joined: 'good', joining: 'warn', stopped: 'idle', none: 'idle' } as const;

function JoinDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation('colony');
  const request = useMutation(trpc.colony.join.mutationOptions({ ...IN_DIALOG, onSuccess: onClose }));
  const submit = (fields: FormData): void =>
    request.mutate({
      id,
      queenUrl: fieldText(fields, 'queenUrl') ?? '',
      token: fieldText(fields, 'token') ?? '',
      allowUnsigned: fields.has('allowUnsigned'),
    });
  return (
    <FormDialog
      onClose={onClose}
      title={t('member.join')}
      size={520}
      action={t('member.confirm')}
      request={request}
      onSubmit={submit}
    >
      <Text>{t('member.body')}</Text>
      <TextInput
        data-autofocus
        required
        type="url"
        name="queenUrl"
        label={t('url')}
        placeholder="http://127.0.0.1:9009"
      />
      <PasswordInput required name="token" autoComplete="off" label={t('token.label')} />
      <Checkbox
        name="allowUnsigned"
        label={t('member.allowUnsigned')}
        description={t('member.allowUnsignedHint')}
      />
    </FormDialog>
  );
}

export function MembershipSection({ agent: { id } }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('colony');
  const { data: membership, error } = useQuery(trpc.colony.membership.queryOptions({ id }));
  const leave = useMutation(trpc.colony.leave.mutationOptions());
  const [joining, setJoining] = useState(false);
  const state = membership?.state ?? 'none';
  return (
    <Section title={t('member.title')} description={t('member.description')}>
      <Paper withBorder p="md">
        <Group gap="sm" wrap="nowrap">
          <StateBadge tone={TONES[state]}>{t(`member.${state}`)}</StateBadge>
          <Text flex={1} truncate>
            {membership?.queenUrl}
            {membership?.allowUnsigned && ` · ${t('auth.none')}`}
          </Text>
          <Button
            variant="default"
            loading={leave.isPending}
            onClick={() => (membership ? leave.mutate({ id }) : setJoining(true))}
          >
            {t(membership ? 'member.leave' : 'member.join')}
          </Button>
        </Group>
      </Paper>
      <ErrorNote error={errorBeside(membership, error) ?? membership?.problem} />
      {joining && <JoinDialog id={id} onClose={() => setJoining(false)} />}
    </Section>
  );
}
