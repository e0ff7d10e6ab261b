import { Button, Paper, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, trpc } from '../../api/client.ts';
import { ErrorNote, Section, SettingRow, SettingRows } from '../../kit/index.ts';
import { ProjectFacts } from './project-facts.tsx';
import { Secrets } from './secrets.tsx';

function Project({ id }: { id: string }): ReactNode {
  const { t } = useTranslation('code');
  const { data: project, error } = useQuery(trpc.code.project.queryOptions({ id }));
  const install = useMutation(trpc.code.install.mutationOptions());
  if (!project) return <ErrorNote error={error} />;
  const { missingPackages, manager, installing } = project;
  return (
    <>
      <Section title={t('project.title')} description={t('project.hint')}>
        <Paper withBorder p="md">
          <ProjectFacts {...project} />
        </Paper>
        {(installing || missingPackages.length > 0) && (
          <SettingRows>
            <SettingRow
              label={t(installing ? 'project.installing' : 'project.missing')}
              description={missingPackages.join(', ')}
            >
              {() => (
                <Button
                  variant="default"
                  flex="none"
                  loading={installing}
                  onClick={() => install.mutate({ id })}
                >
                  {t('project.install', { manager })}
                </Button>
              )}
            </SettingRow>
          </SettingRows>
        )}
      </Section>
      <Secrets id={id} stored={project.secrets} wanted={project.wantedVariables} />
    </>
  );
}

export function CodeTab({ agent: { id, code, skills } }: { agent: Agent }): ReactNode {
  const { t } = useTranslation('code');
  return (
    <>
      {code?.folder ? (
        <Project id={id} />
      ) : (
        <Section title={t('guest.title')} description={t('guest.hint')} />
      )}
      <Section title={t('skills.title')} description={t('skills.hint')}>
        {skills.length === 0 ? (
          <Text c="dimmed">{t('skills.none')}</Text>
        ) : (
          <SettingRows>
            {skills.map(({ name = '', description }, index) => (
              <SettingRow key={index} label={name} description={description}>
                {() => null}
              </SettingRow>
            ))}
          </SettingRows>
        )}
      </Section>
    </>
  );
}
