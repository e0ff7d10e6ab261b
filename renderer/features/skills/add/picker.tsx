import { Button, Checkbox, Group, Paper, Radio, Stack, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useMutation } from '@tanstack/react-query';
import { memo, useReducer, useState, type Dispatch, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outputs } from '../../../api/client.ts';
import { ErrorNote, SearchInput } from '../../../kit/index.ts';
import { ProblemLine } from '../problem.tsx';
import classes from '../skills.module.css';
import { addSkills } from './add-skills.ts';
import type { Source } from './sources.ts';

export type Preview = Outputs['skills']['preview'] & { source: Source };
type Found = Preview['found'][number];

/** More than this are not ticked at the start, so that one click never makes hundreds of agents. */
const PRESELECTED = 10;

const isUsable = ({ name }: Found): boolean => name !== undefined;

function Summary({ skill: { name, description, path, place, problems } }: { skill: Found }): ReactNode {
  return (
    <Stack component="span" gap={2} miw={0} flex={1}>
      <Group component="span" gap="xs" wrap="nowrap">
        <Text span fw={550} truncate flex="none" maw="60%">
          {name ?? path.split(/[\\/]/).at(-1)}
        </Text>
        <Text span size="xs" c="dimmed" ff="monospace" truncate title={path}>
          {place || path}
        </Text>
      </Group>
      <Text span size="xs" c="dimmed" lineClamp={2}>
        {description}
      </Text>
      {problems.map((problem, index) => (
        <ProblemLine key={index} problem={problem} />
      ))}
    </Stack>
  );
}

interface Tick {
  skills: Found[];
  on: boolean;
}

function afterTick(chosen: Set<Found>, { skills, on }: Tick): Set<Found> {
  return on ? chosen.union(new Set(skills)) : chosen.difference(new Set(skills));
}

interface ChoiceProps {
  skill: Found;
  checked: boolean;
  tick: Dispatch<Tick>;
}

/** Memoised, so that a tick among a thousand rows draws one. */
const Choice = memo(function Choice({ skill, checked, tick }: ChoiceProps): ReactNode {
  return (
    <label className={classes.choice}>
      <Checkbox
        disabled={!isUsable(skill)}
        checked={checked}
        onChange={({ target }) => tick({ skills: [skill], on: target.checked })}
      />
      <Summary skill={skill} />
    </label>
  );
});

interface ChoicesProps {
  found: Found[];
  chosen: Set<Found>;
  tick: Dispatch<Tick>;
}

function Choices({ found, chosen, tick }: ChoicesProps): ReactNode {
  const { t } = useTranslation('skills');
  const [search, setSearch] = useState('');
  const shown = found.filter(({ name = '', description = '', place, tags }) =>
    [name, description, place, ...tags].join(' ').toLowerCase().includes(search.trim().toLowerCase()),
  );
  const usable = shown.filter(isUsable);
  const ticked = usable.filter((skill) => chosen.has(skill)).length;
  return (
    <>
      <Group justify="space-between" pl={13}>
        <Checkbox
          label={t('picker.all', { count: usable.length })}
          checked={ticked > 0 && ticked === usable.length}
          indeterminate={ticked > 0 && ticked < usable.length}
          onChange={({ target }) => tick({ skills: usable, on: target.checked })}
        />
        <SearchInput label={t('search')} value={search} onChange={setSearch} />
      </Group>
      <Paper withBorder className={classes.choices}>
        {shown.map((skill) => (
          <Choice key={skill.path} skill={skill} checked={chosen.has(skill)} tick={tick} />
        ))}
        {shown.length === 0 && (
          <Text c="dimmed" ta="center" p="lg">
            {t('picker.noMatch')}
          </Text>
        )}
      </Paper>
    </>
  );
}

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
