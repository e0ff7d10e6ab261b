import { Button, Checkbox, Group, Menu, NativeSelect, SimpleGrid, Stack, Textarea } from '@mantine/core';
import { getHotkeyHandler } from '@mantine/hooks';
import { IconBraces, IconChevronDown, IconRefresh } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { useRef, useState, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { api, type Agent, type Outputs } from '../../api/client.ts';
import { Empty, ErrorNote, IconButton, PageBody, notify, useDraft } from '../../kit/index.ts';
import { ExchangeView } from './exchange-view.tsx';
import { recentIn } from './replies.ts';
import { SNIPPETS } from './snippets.ts';
import { TEMPLATES, bodyFor, type Dialect } from './templates.ts';

const DIALECT_NAMES: Record<Dialect, string> = { '1.0': 'A2A 1.0', '0.3': 'A2A 0.3', bindu: 'Bindu' };
const NOTHING_RECENT = { taskId: 'TASK_ID', contextId: 'CONTEXT_ID' };

const firstMethod = (dialect: Dialect): string => Object.keys(TEMPLATES[dialect])[0] ?? '';

interface RawRpcProps {
  /** A local or remote agent's id. */
  target: string;
  /** The dialect to start in. */
  dialect: Dialect;
}

function RawRpc({ target, dialect: preferred }: RawRpcProps): ReactNode {
  const { t } = useTranslation('wire');
  const [initial] = useState(() => {
    const method = firstMethod(preferred);
    return { dialect: preferred, method, body: bodyFor(preferred, method, NOTHING_RECENT) };
  });
  const [draft, setDraft] = useDraft<typeof initial>(`wire.${target}`, initial);
  const [unsigned, setUnsigned] = useState(false);
  const [recent, setRecent] = useState(NOTHING_RECENT);
  const waiting = useRef<AbortController>(undefined);
  const request = { target, body: draft.body, unsigned };

  const exchange = useMutation({
    meta: { inline: true },
    async mutationFn() {
      const { signal } = (waiting.current = new AbortController());
      return api.remote.exchange.mutate(request, { signal }).catch((error: unknown) => {
        if (signal.aborted) return null;
        throw error;
      });
    },
    onSuccess: (done) => setRecent((done && recentIn(done.response.body)) ?? recent),
  });
  const copy = useMutation({
    async mutationFn(write: (typeof SNIPPETS)['curl']) {
      const prepared = await api.remote.prepare.mutate(request);
      await navigator.clipboard.writeText(write(prepared));
      notify(t('x-did' in prepared.headers ? 'copiedSigned' : 'copied'));
    },
  });

  function fill(dialect: Dialect, method = firstMethod(dialect)): void {
    setDraft({ dialect, method, body: bodyFor(dialect, method, recent) });
  }

  return (
    <PageBody wide>
      <SimpleGrid type="container" cols={{ base: 1, '680px': 2 }} spacing="lg">
        <Stack gap="sm">
          <Group gap={8} wrap="nowrap">
            <NativeSelect
              aria-label={t('dialect')}
              flex="none"
              data={Object.entries(DIALECT_NAMES).map(([value, label]) => ({ value, label }))}
              value={draft.dialect}
              onChange={(event) => fill(event.currentTarget.value as Dialect)}
            />
            <NativeSelect
              aria-label={t('method')}
              flex={1}
              data={Object.keys(TEMPLATES[draft.dialect])}
              value={draft.method}
              onChange={(event) => fill(draft.dialect, event.currentTarget.value)}
            />
            <IconButton
              icon={IconRefresh}
              label={t('refill')}
              onClick={() => fill(draft.dialect, draft.method)}
            />
          </Group>
          <Textarea
            aria-label={t('body')}
            rows={20}
            spellCheck={false}
            styles={{
              input: {
                fontFamily: 'var(--mantine-font-family-monospace)',
                fontSize: 'var(--mantine-font-size-xs)',
              },
            }}
            value={draft.body}
            onChange={(event) => setDraft({ ...draft, body: event.currentTarget.value })}
            onKeyDown={getHotkeyHandler([['mod+Enter', () => exchange.mutate()]])}
          />
          <Group gap={8}>
            <Button loading={exchange.isPending} onClick={() => exchange.mutate()}>
              {t('send')}
            </Button>
            {exchange.isPending && (
              <Button variant="default" onClick={() => waiting.current?.abort()}>
                {t('stopWaiting')}
              </Button>
            )}
            <Menu>
              <Menu.Target>
                <Button variant="default" rightSection={<IconChevronDown size={16} />}>
                  {t('copyAs')}
                </Button>
              </Menu.Target>
              <Menu.Dropdown>
                {Object.entries(SNIPPETS).map(([language, write]) => (
                  <Menu.Item key={language} onClick={() => copy.mutate(write)}>
                    {language}
                  </Menu.Item>
                ))}
              </Menu.Dropdown>
            </Menu>
            <Checkbox
              ml="auto"
              label={t('unsigned')}
              checked={unsigned}
              onChange={(event) => setUnsigned(event.currentTarget.checked)}
            />
          </Group>
        </Stack>
        <div aria-live="polite">
          <ErrorNote error={exchange.error} />
          {exchange.data && <ExchangeView {...exchange.data} />}
          {!exchange.data && !exchange.error && (
            <Empty icon={IconBraces} title={t('emptyTitle')} description={t('emptyHint')} />
          )}
        </div>
      </SimpleGrid>
    </PageBody>
  );
}

export function RawRpcTab({ agent }: { agent: Agent }): ReactNode {
  return (
    <RawRpc key={agent.id} target={agent.id} dialect={agent.settings.core === 'bindu' ? 'bindu' : '0.3'} />
  );
}

export function RemoteRawRpcTab({ remote }: { remote: Outputs['remote']['list'][number] }): ReactNode {
  return <RawRpc key={remote.id} target={remote.id} dialect={remote.dialect} />;
}
