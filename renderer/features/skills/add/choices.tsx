import { Checkbox, Group, Paper, Stack, Text } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type Dispatch, type ReactNode, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outputs } from '../../../api/client.ts';
import { SearchInput } from '../../../kit/index.ts';
import { ProblemLine } from '../problem.tsx';
import classes from '../skills.module.css';

type Found = Outputs['skills']['preview']['found'][number];

const ROW_HEIGHT = 56;

export const isUsable = ({ name }: Found): boolean => name !== undefined;

export function Summary({
  skill: { name, description, path, place, problems },
}: {
  skill: Found;
}): ReactNode {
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

export function afterTick(chosen: Set<Found>, { skills, on }: Tick): Set<Found> {
  return on ? chosen.union(new Set(skills)) : chosen.difference(new Set(skills));
}

interface ChoicesProps {
  found: Found[];
  chosen: Set<Found>;
  tick: Dispatch<Tick>;
}

export function Choices({ found, chosen, tick }: ChoicesProps): ReactNode {
  const { t } = useTranslation('skills');
  const [search, setSearch] = useState('');
  const shown = found.filter(({ name = '', description = '', place, tags }) =>
    [name, description, place, ...tags].join(' ').toLowerCase().includes(search.trim().toLowerCase()),
  );
  const usable = shown.filter(isUsable);
  const ticked = usable.filter((skill) => chosen.has(skill)).length;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => shown[index]?.path ?? index,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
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
      <Paper ref={scroller} withBorder className={classes.choices}>
        <div style={{ position: 'relative', height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => {
            const skill = shown[index] as Found;
            return (
              <label
                key={skill.path}
                ref={virtualizer.measureElement}
                data-index={index}
                className={classes.choice}
                style={{ top: start }}
              >
                <Checkbox
                  disabled={!isUsable(skill)}
                  checked={chosen.has(skill)}
                  onChange={({ target }) => tick({ skills: [skill], on: target.checked })}
                />
                <Summary skill={skill} />
              </label>
            );
          })}
        </div>
        {shown.length === 0 && (
          <Text c="dimmed" ta="center" p="lg">
            {t('picker.noMatch')}
          </Text>
        )}
      </Paper>
    </>
  );
}
