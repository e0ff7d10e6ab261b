import { Button, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconSparkles } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { navigate } from 'wouter/use-hash-location';
import { api, refresh } from '../api/client.ts';
import { ModelSetup } from '../features/models/model-settings.tsx';
import { SkillDropZone } from '../features/skills/index.ts';
import { PageBody } from '../kit/index.ts';
import mark from '../theme/mark.svg';
import { startAgent } from './actions.tsx';

export function FirstRun(): ReactNode {
  const { t } = useTranslation('agents');
  useDocumentTitle('Skep');
  const tryQuiz = useMutation({
    async mutationFn() {
      for (const { id } of await api.agents.addBundled.mutate({ skill: 'quiz-generation' })) {
        await refresh('agents');
        navigate(`/agents/${id}`);
        await startAgent(id);
      }
    },
  });
  return (
    <PageBody>
      <Stack align="center" gap={6} ta="center" mt="4vh">
        <img src={mark} alt="" width={56} height={56} />
        <Title order={1} fz={24} mt={6}>
          {t('welcome.title')}
        </Title>
        <Text c="dimmed" size="md" maw={480} textWrap="balance">
          {t('welcome.body')}
        </Text>
        <Button
          mt="sm"
          leftSection={<IconSparkles size={16} />}
          loading={tryQuiz.isPending}
          onClick={() => tryQuiz.mutate()}
        >
          {t('welcome.tryQuiz')}
        </Button>
      </Stack>
      <SkillDropZone />
      <ModelSetup />
    </PageBody>
  );
}
