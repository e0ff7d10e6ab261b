import { Alert, Checkbox, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { IconShieldExclamation } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { t } from 'i18next';
import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-hash-location';
import { api, refresh, type Inputs, type Outputs } from '../../api/client.ts';
import { DialogForm, IN_DIALOG, notifyError } from '../../kit/index.ts';
import { ProjectFacts } from './project-facts.tsx';

export interface DroppedProject {
  source: Inputs['code']['preview']['source'];
  project: NonNullable<Outputs['code']['preview']>;
}

function Consent({ source, project, close }: DroppedProject & { close: () => void }): ReactNode {
  const { description, folder, inPlace, command, manager, missingPackages } = project;
  const add = useMutation({
    ...IN_DIALOG,
    async mutationFn(install: boolean) {
      const { id } = await api.code.add.mutate({ source, allowCode: true });
      if (install) api.code.install.mutate({ id }).catch(notifyError);
      await refresh('agents');
      close();
      navigate(`/agents/${id}/code`);
    },
  });
  return (
    <DialogForm
      action={t('code:consent.allow')}
      request={add}
      onSubmit={(fields) => add.mutate(fields.has('install'))}
      onCancel={close}
    >
      {description && <Text lineClamp={3}>{description}</Text>}
      <ProjectFacts folder={inPlace ? folder : t('code:consent.copied')} command={command} />
      <Alert color="yellow" p="sm" icon={<IconShieldExclamation size={18} />}>
        <Text>{t('code:consent.warning')}</Text>
      </Alert>
      {missingPackages.length > 0 && (
        <Checkbox name="install" label={t('code:consent.install', { manager })} />
      )}
    </DialogForm>
  );
}

/** Asks whether the project may run code, and makes an agent of it if so. */
export function offerProject(dropped: DroppedProject): void {
  const id = modals.open({
    title: t('code:consent.title', { name: dropped.project.name }),
    size: 'lg',
    children: <Consent {...dropped} close={() => modals.close(id)} />,
  });
}
