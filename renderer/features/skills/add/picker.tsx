import { Button, Checkbox, Group, Paper, Radio, Stack } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useMutation } from '@tanstack/react-query';
import { useReducer, useState, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outputs } from '../../../api/client.ts';
import { ErrorNote } from '../../../kit/index.ts';
import { addSkills } from './add-skills.ts';
import { afterTick, Choices, isUsable, Summary } from './choices.tsx';
import type { Source } from './sources.ts';

export type Preview = Outputs['skills']['preview'] & { source: Source };

/** More than this are not ticked at the start, so that one click never makes hundreds of agents. */
const PRESELECTED = 10;

export function SkillPicker({ previews, agentId }: { previews: Preview[]; agentId?: string }): ReactNode {
  const { t } = useTranslation('skills');
  const found = previews.flatMap((preview) => preview.found);
  const [chosen, tick] = useReducer(
    afterTick,
    new Set(found.length <= PRESELECTED ? found.filter(isUsable) : []),
  );
  const [keeping, setKeeping] = useState('link');
  const [together, setTogether] = useState(false);
  const adding = useMutation({ mutationFn: addSkills, meta: { inline: true } });
  const [only] = found.length === 1 ? found : [];

  const add = (): void => {
    const picks = previews.map(({ source, linkable, found: skills }) => ({
      source,
      link: linkable && keeping === 'link',
      places: skills.filter((skill) => chosen.has(skill)).map(({ place }) => place),
    }));
    adding.mutate({ picks: picks.filter(({ places }) => places.length > 0), together, agentId });
  };

  return (
    <Stack>
      {only ? (
        <Paper withBorder p="sm">
          <Summary skill={only} />
        </Paper>
      ) : (
        <Choices found={found} chosen={chosen} tick={tick} />
      )}
      {previews.some(({ linkable }) => linkable) && found.some(isUsable) && (
        <Radio.Group value={keeping} onChange={setKeeping} aria-label={t('picker.keeping')}>
          <Group grow align="flex-start">
            <Radio value="link" label={t('picker.link')} description={t('picker.linkHint')} />
            <Radio value="copy" label={t('picker.copy')} description={t('picker.copyHint')} />
          </Group>
        </Radio.Group>
      )}
      <ErrorNote error={adding.error} />
      <Group justify="flex-end" gap={8}>
        {!agentId && chosen.size > 1 && (
          <Checkbox
            mr="auto"
            label={t('picker.together')}
            checked={together}
            onChange={({ target }) => setTogether(target.checked)}
          />
        )}
        <Button variant="default" onClick={() => modals.closeAll()}>
          {t('cancel')}
        </Button>
        <Button data-autofocus disabled={chosen.size === 0} loading={adding.isPending} onClick={add}>
          {chosen.size === 0
            ? t('picker.none')
            : t(agentId ? 'picker.addSkills' : 'picker.addAgents', {
                count: together && !agentId ? 1 : chosen.size,
              })}
        </Button>
      </Group>
    </Stack>
  );
}
