import { Button, Group, Radio, Stack, TextInput, Textarea } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { modals } from '@mantine/modals';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc, type Inputs } from '../../../api/client.ts';
import { ErrorNote } from '../../../kit/index.ts';
import { showAdded } from './add-skills.ts';

type NewSkill = Inputs['skills']['create']['skill'];

const TEMPLATES: NewSkill['template'][] = ['instructions', 'handbook', 'bindu'];

export function NewSkillForm({ agentId }: { agentId?: string }): ReactNode {
  const { t } = useTranslation('skills');
  const [skill, change] = useSetState<NewSkill>({ template: 'instructions', name: '', description: '' });
  const creating = useMutation(
    trpc.skills.create.mutationOptions({
      meta: { inline: true },
      onSuccess: ({ agentIds }) => showAdded(agentIds, '/skill'),
    }),
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        creating.mutate({ skill, agentId });
      }}
    >
      <Stack>
        <TextInput
          data-autofocus
          autoFocus
          required
          maxLength={64}
          label={t('name')}
          value={skill.name}
          onChange={({ target }) => change({ name: target.value })}
        />
        <Textarea
          required
          autosize
          minRows={2}
          maxLength={1024}
          label={t('form.description')}
          description={t('fields.description')}
          value={skill.description}
          onChange={({ target }) => change({ description: target.value })}
        />
        <Radio.Group
          label={t('new.template')}
          value={skill.template}
          onChange={(template) => change({ template })}
        >
          <Stack gap="xs" mt={6}>
            {TEMPLATES.map((template) => (
              <Radio
                key={template}
                value={template}
                label={t(`new.${template}`)}
                description={t(`new.${template}Hint`)}
              />
            ))}
          </Stack>
        </Radio.Group>
        <ErrorNote error={creating.error} />
        <Group justify="flex-end" gap={8}>
          <Button variant="default" onClick={() => modals.closeAll()}>
            {t('cancel')}
          </Button>
          <Button type="submit" loading={creating.isPending}>
            {t('new.create')}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
