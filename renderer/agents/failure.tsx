import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { navigate } from 'wouter/use-hash-location';
import { type Agent, api } from '../api/client.ts';
import { ErrorNote } from '../kit/index.ts';
import { isOn, startAgent } from './actions.tsx';

/** Where a failure is put right, if not by starting again. */
function placeOfRemedy({ id, failure, skills }: Agent): { label: string; path: string } {
  const code = failure?.code ?? '';
  if (skills.some(({ name }) => name === undefined))
    return { label: 'editSkill', path: `/agents/${id}/skill` };
  if (/packages-missing|no-project|program-absent/.test(code))
    return { label: 'openCode', path: `/agents/${id}/code` };
  if (/model|provider|no-key|spending/.test(code)) return { label: 'setUpModel', path: '/settings/models' };
  if (/bindu|python/.test(code)) return { label: 'setUpPython', path: '/settings/python' };
  if (/port|address|tls/.test(code)) return { label: 'openSettings', path: `/agents/${id}/settings` };
  return { label: 'viewLogs', path: `/agents/${id}/logs` };
}

export function Failure({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  const { id, failure, restarts } = agent;
  const port = failure?.freePort;
  const restart = useMutation({
    async mutationFn() {
      if (port) await api.agents.update.mutate({ id, settings: { port } });
      if (isOn(agent)) await api.agents.stop.mutate({ id });
      await startAgent(id);
    },
  });
  if (!failure) return null;
  const { label, path } = placeOfRemedy(agent);
  return (
    <ErrorNote error={restarts > 0 ? `${failure.message} ${t('restarts', { count: restarts })}` : failure}>
      <Button size="xs" variant="default" loading={restart.isPending} onClick={() => restart.mutate()}>
        {port ? t('usePort', { port }) : t(isOn(agent) ? 'restart' : 'retry')}
      </Button>
      <Button size="xs" variant="default" onClick={() => navigate(path)}>
        {t(label)}
      </Button>
    </ErrorNote>
  );
}
