import { Button, Group, Progress, Stack, Text } from '@mantine/core';
import { useIsMutating, useMutation, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Outputs, trpc } from '../../api/client.ts';
import { ErrorNote, StateBadge, type Tone } from '../../kit/index.ts';

type Status = Outputs['bindu']['status'];

const PROGRESS_POLL_MS = 400;
const TONES: Record<Status['state'], Tone> = {
  ready: 'good',
  installing: 'busy',
  'bindu-missing': 'idle',
  'python-too-old': 'warn',
  'python-too-new': 'warn',
  'no-python': 'warn',
  'bindu-broken': 'bad',
};

export function useRuntimeStatus(): UseQueryResult<Status, { message: string }> {
  const asked = useIsMutating({ mutationKey: trpc.bindu.install.mutationKey() }) > 0;
  return useQuery(
    trpc.bindu.status.queryOptions(undefined, {
      // Looking starts several programs, so two views that open together share one look.
      staleTime: 10_000,
      refetchInterval: ({ state }) => (asked || state.data?.state === 'installing') && PROGRESS_POLL_MS,
    }),
  );
}

/** Whether the Python core can run, and the one step that would make it. */
export function RuntimeStatus(): ReactNode {
  const { t } = useTranslation('bindu');
  const { data: status, error, refetch, isFetching } = useRuntimeStatus();
  const install = useMutation(trpc.bindu.install.mutationOptions({ meta: { inline: true } }));
  if (!status)
    return error ? <ErrorNote error={error} /> : <StateBadge tone="busy">{t('looking')}</StateBadge>;

  const { state, release } = status;
  const uv = 'uv' in status && status.uv !== undefined;
  const lacksPython = state === 'no-python' || state === 'python-too-old' || state === 'python-too-new';
  const details = {
    release,
    python: 'python' in status ? status.python?.version : undefined,
    reason: 'reason' in status ? status.reason : undefined,
  };
  return (
    <Stack gap="xs">
      <Group justify="space-between" wrap="nowrap">
        <Stack gap={2} miw={0}>
          <StateBadge tone={TONES[state]}>{t(`state.${state}`)}</StateBadge>
          <Text size="xs" c="dimmed" role="status">
            {state === 'ready' && t(`source.${status.program.source}`, details)}
            {state === 'installing' && t(`step.${status.step}`, details)}
            {state !== 'ready' &&
              state !== 'installing' &&
              t(lacksPython && uv ? 'remedy.uv' : `remedy.${state}`, details)}
          </Text>
        </Stack>
        {state !== 'ready' && state !== 'installing' && (
          <Group gap={8} wrap="nowrap" flex="none">
            <Button
              variant="default"
              loading={isFetching && !install.isPending}
              onClick={() => void refetch()}
            >
              {t('lookAgain')}
            </Button>
            {(state === 'bindu-missing' || uv) && (
              <Button loading={install.isPending} onClick={() => install.mutate()}>
                {t('install')}
              </Button>
            )}
          </Group>
        )}
      </Group>
      {state === 'installing' && (
        <>
          <Progress value={100} animated aria-label={t('state.installing')} />
          <Text size="xs" c="dimmed" ff="monospace" truncate mih="1lh">
            {status.line}
          </Text>
        </>
      )}
      <ErrorNote error={install.error} />
    </Stack>
  );
}
