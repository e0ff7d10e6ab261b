import { Button, Group, NumberInput, Paper, Select, Switch, TagsInput, Text, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, api, trpc } from '../api/client.ts';
import { ErrorNote, notify, portInUse, Section, SettingRow, SettingRows, useDraft } from '../kit/index.ts';

type Settings = Agent['settings'];
type Tls = NonNullable<Settings['tls']>;
/** `null` brings a default back. */
type Changes = { [Name in keyof Settings]?: Settings[Name] | null };
type NameOf<Value> = {
  [Name in keyof Settings]-?: NonNullable<Settings[Name]> extends Value ? Name : never;
}[keyof Settings];

const WIDTH = 240;
const NO_CHANGES: Changes = {};

interface SettingsFormProps {
  agent: Agent;
  /** Further sections. The bar with Save stays in view over them too. */
  children: ReactNode;
}

/** An agent's access and limits. Changes wait, through a reload too, until they are saved together. */
export function SettingsForm({ agent, children }: SettingsFormProps): ReactNode {
  const { t } = useTranslation('agents');
  const [changes, setChanges, discard] = useDraft<Changes>(`settings.${agent.id}`, NO_CHANGES);
  const shown = { ...agent.settings, ...changes };
  const port = 'port' in changes ? changes.port : portInUse(agent.settings.port, agent.url);
  const change = (more: Changes): void => setChanges({ ...changes, ...more });
  const save = useMutation(
    trpc.agents.update.mutationOptions({
      meta: { inline: true },
      onSuccess() {
        discard();
        notify(t('saved'));
      },
      // If only the restart failed, the settings are saved, and the agent itself shows the cause.
      async onError({ message }) {
        const now = await api.agents.get.query({ id: agent.id }).catch(() => undefined);
        if (now?.failure?.message === message) discard();
      },
    }),
  );

  const row = (
    name: keyof Settings | keyof Tls,
    control: Parameters<typeof SettingRow>[0]['children'],
  ): ReactNode => (
    <SettingRow label={t(`form.${name}`)} description={t(`form.${name}Hint`)}>
      {control}
    </SettingRow>
  );
  const number = (name: NameOf<number>): ReactNode =>
    row(name, (names) => (
      <NumberInput
        {...names}
        w={WIDTH}
        hideControls
        allowDecimal={false}
        allowNegative={false}
        placeholder={t('form.automatic')}
        value={(name === 'port' ? port : shown[name]) ?? ''}
        onChange={(value) => change({ [name]: value === '' ? null : Number(value) })}
      />
    ));
  const toggle = (name: NameOf<boolean>): ReactNode =>
    row(name, (names) => (
      <Switch
        {...names}
        checked={shown[name] ?? false}
        onChange={({ target }) => change({ [name]: target.checked })}
      />
    ));
  const text = (name: 'host' | 'publicUrl', placeholder: string): ReactNode =>
    row(name, (names) => (
      <TextInput
        {...names}
        w={WIDTH}
        placeholder={placeholder}
        value={shown[name] ?? ''}
        onChange={(event) => change({ [name]: event.currentTarget.value.trim() || null })}
      />
    ));
  const tls: Tls = shown.tls ?? { certFile: '', keyFile: '' };
  const tlsFile = (name: keyof Tls): ReactNode =>
    row(name, (names) => (
      <TextInput
        {...names}
        w={WIDTH}
        spellCheck={false}
        value={tls[name]}
        error={shown.tls && !tls[name] && t('form.bothFiles')}
        onChange={({ target }) => {
          const files = { ...tls, [name]: target.value };
          change({ tls: files.certFile || files.keyFile ? files : null });
        }}
      />
    ));

  return (
    <>
      <Section title={t('form.access')}>
        <SettingRows>
          {row('auth', (names) => (
            <Switch
              {...names}
              checked={shown.auth === 'open'}
              onChange={({ target }) => change({ auth: target.checked ? 'open' : 'signed' })}
            />
          ))}
          {number('port')}
          {text('host', '127.0.0.1')}
          {text('publicUrl', 'https://')}
          {tlsFile('certFile')}
          {tlsFile('keyFile')}
          {row('corsOrigins', (names) => (
            <TagsInput
              {...names}
              w={WIDTH}
              value={shown.corsOrigins ?? []}
              onChange={(corsOrigins) => change({ corsOrigins })}
            />
          ))}
          {number('maxRequestBytes')}
          {toggle('streaming')}
          {toggle('pushNotifications')}
          {toggle('allowPrivateAddresses')}
        </SettingRows>
      </Section>
      <Section title={t('form.work')}>
        <SettingRows>
          {!agent.code &&
            row('runner', (names) => (
              <Select
                {...names}
                w={WIDTH}
                data={(['skill', 'prompt', 'quiz', 'echo'] as const).map((value) => ({
                  value,
                  label: t(`runner.${value}`),
                }))}
                value={shown.runner ?? 'skill'}
                onChange={(runner) => change({ runner: runner === 'skill' ? null : runner })}
              />
            ))}
          {number('maxConcurrent')}
          {number('maxQueued')}
          {number('taskTimeoutSeconds')}
          {number('retries')}
        </SettingRows>
      </Section>
      {children}
      {Object.keys(changes).length > 0 && (
        <Paper
          withBorder
          shadow="md"
          p="sm"
          pos="sticky"
          bottom={-16}
          style={{ zIndex: 2, display: 'grid', gap: 8 }}
        >
          <ErrorNote error={save.error} />
          <Group gap={8}>
            <Text flex={1}>{t(agent.url ? 'form.unsavedRunning' : 'form.unsaved')}</Text>
            <Button variant="default" onClick={discard}>
              {t('form.discard')}
            </Button>
            <Button loading={save.isPending} onClick={() => save.mutate({ id: agent.id, settings: changes })}>
              {t('save')}
            </Button>
          </Group>
        </Paper>
      )}
    </>
  );
}
