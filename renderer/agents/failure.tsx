import { Button, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { type Agent, api } from '../api/client.ts';
import { UnlockButton } from '../features/identity/unlock-prompt.tsx';
import { ErrorNote } from '../kit/index.ts';
import { isOn, startAgent } from './actions.tsx';

/** Where a failure is put right, if not by starting again: its codes, the button's label, and the screen. */
const PLACES: [codes: RegExp, label: string, path: string][] = [
  [/^(packages-missing|no-project|program-absent)$/, 'openCode', '/agents/:id/code'],
  [/model|provider|^no-key$|spending/, 'setUpModel', '/settings/models'],
  [/bindu|python|^core-failed$/, 'setUpPython', '/settings/python'],
  [/^(colony-port|weak-token)$/, 'openColony', '/colony'],
  [
    /^(port-taken|cannot-listen|bad-certificate|open-beyond-loopback|key-missing|core-.*|price-.*)$/,
    'openSettings',
    '/agents/:id/settings',
  ],
  [/^keychain-unusable$/, 'openKeys', '/identity'],
];

function placeOfRemedy({ failure, skills }: Agent): [label: string, path: string] {
  if (skills.some(({ name }) => name === undefined)) return ['editSkill', '/agents/:id/skill'];
  const [, label = 'viewLogs', path = '/agents/:id/logs'] =
    PLACES.find(([codes]) => codes.test(failure?.code ?? '')) ?? [];
  return [label, path];
}

export function Failure({ agent }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('agents');
  const { id, failure, restarts } = agent;
  const [location, navigate] = useLocation();
  const port = failure?.freePort;
  const restart = useMutation({
    async mutationFn() {
      if (port) await api.agents.update.mutate({ id, settings: { port } });
      if (isOn(agent)) await api.agents.stop.mutate({ id });
      await startAgent(id);
    },
  });
  if (!failure) return null;
  const [label, path] = placeOfRemedy(agent);
  const place = path.replace(':id', id);
  return (
    <ErrorNote error={failure}>
      {restarts > 0 && <Text size="xs">{t('restarts', { count: restarts })}</Text>}
      <Button size="xs" variant="default" loading={restart.isPending} onClick={() => restart.mutate()}>
        {port ? t('usePort', { port }) : t(isOn(agent) ? 'restart' : 'retry')}
      </Button>
      {failure.code === 'vault-locked' ? (
        <UnlockButton />
      ) : (
        place !== location && (
          <Button size="xs" variant="default" onClick={() => navigate(place)}>
            {t(label)}
          </Button>
        )
      )}
    </ErrorNote>
  );
}
