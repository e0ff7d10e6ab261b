import { Radio, Stack, TextInput, Textarea } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc, type Inputs } from '../../../api/client.ts';
import { DialogForm, useDraft } from '../../../kit/index.ts';
import { showAdded } from './add-skills.ts';

type NewSkill = Inputs['skills']['create']['skill'];

const TEMPLATES: NewSkill['template'][] = ['instructions', 'handbook', 'bindu'];
const BLANK: NewSkill = { template: 'instructions', name: '', description: '' };

export function NewSkillForm({ agentId }: { agentId?: string }): ReactNode {
  const { t } = useTranslation('skills');
  const [skill, setSkill, forget] = useDraft<NewSkill>('newSkill', BLANK);
  const change = (more: Partial<NewSkill>): void => setSkill({ ...skill, ...more });
  const creating = useMutation(
    trpc.skills.create.mutationOptions({
      meta: { inline: true },
      onSuccess: ({ agentIds }) => showAdded(agentIds, '/skill').then(forget),
    }),
  );
  return (
    <DialogForm
      action={t('new.create')}
      request={creating}
      onSubmit={() => creating.mutate({ skill, agentId })}
    >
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
    </DialogForm>
  );
}
