import { Button, Group, NumberInput, Paper, Select, Switch, TagsInput, Text, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, trpc } from '../api/client.ts';
import { featureAgentSettings } from '../app/slots.ts';
import {
  Copyable,
  ErrorNote,
  Facts,
  notify,
  Section,
  SettingRow,
  SettingRows,
  useDraft,
} from '../kit/index.ts';

type Settings = Agent['settings'];
/** `null` brings a default back. */
type Changes = { [Name in keyof Settings]?: Settings[Name] | null };
type NameOf<Value> = {
  [Name in keyof Settings]-?: NonNullable<Settings[Name]> extends Value ? Name : never;
}[keyof Settings];

const WIDTH = 220;
const NO_CHANGES: Changes = {};

function About({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  const cardName = agent.settings.core === 'bindu' ? 'agent.json' : 'agent-card.json';
  const card = agent.url && new URL(`/.well-known/${cardName}`, agent.url).href;
  const folders = agent.skills
    .filter(({ folder }) => folder)
    .map(({ folder, linked }) => (
      <Copyable key={folder} label={t('form.folder')} value={folder}>
        {folder} ({t(linked ? 'form.linked' : 'form.copied')})
      </Copyable>
    ));
  return (
    <Section title={t('form.about')} description={agent.description}>
      <Paper withBorder p="md">
        <Facts
          items={[
            ['DID', <Copyable label="DID" value={agent.did} />],
            [t('form.card'), card && <Copyable label={t('form.card')} value={card} />],
            [t('form.folder'), folders.length > 0 && folders],
          ]}
        />
      </Paper>
    </Section>
  );
}

export function AgentSettings({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  const [changes, setChanges, discard] = useDraft<Changes>(`settings.${agent.id}`, NO_CHANGES);
  const shown = { ...agent.settings, ...changes };
  const change = (more: Changes): void => setChanges({ ...changes, ...more });
  const save = useMutation(
    trpc.agents.update.mutationOptions({
      meta: { inline: true },
      onSuccess() {
        discard();
        notify(t('saved'));
      },
    }),
  );

  const row = (name: keyof Settings, control: Parameters<typeof SettingRow>[0]['children']): ReactNode => (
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
        value={shown[name] ?? ''}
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

  return (
    <>
      <About agent={agent} />
      {featureAgentSettings.map((Feature, index) => (
        <Feature key={index} agent={agent} />
      ))}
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
      {Object.keys(changes).length > 0 && (
        <Paper
          withBorder
          shadow="md"
          p="sm"
          pos="sticky"
          bottom={0}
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
