import { Button, Group, Select, Stack } from '@mantine/core';
import { IconAdjustmentsHorizontal } from '@tabler/icons-react';
import { useMutation, useQueries } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { ErrorNote, IconButton, StateBadge, formatDuration } from '../../kit/index.ts';
import { type ModelRef, type ModelRole, useOverview } from './data.ts';
import { FactsDialog } from './facts-dialog.tsx';

interface ModelPickerProps<Other extends string> {
  role: ModelRole;
  label: string;
  value: ModelRef | Other;
  /** The choices that are not a model, with their labels. */
  others: Record<Other, string>;
  onChange: (value: ModelRef | Other) => void;
  /** The model that `value` comes to. */
  effective: ModelRef | null;
  disabled?: boolean;
}

const encode = (value: ModelRef | string): string =>
  JSON.stringify(typeof value === 'string' ? value : { providerId: value.providerId, model: value.model });

/** Every provider's models in one searchable list, with a Test button. */
export function ModelPicker<Other extends string>(props: ModelPickerProps<Other>): ReactNode {
  const { role, label, value, others, onChange, effective, disabled } = props;
  const { t } = useTranslation('models');
  const providers = useOverview()?.providers ?? [];
  const lists = useQueries({
    queries: providers.map(({ id }) => trpc.models.providers.models.queryOptions({ id })),
  });
  const test = useMutation(trpc.models.test.mutationOptions({ meta: { inline: true } }));
  const [search, setSearch] = useState('');
  const [showsFacts, setShowsFacts] = useState(false);

  const chosen = typeof value === 'string' ? undefined : value;
  const typed = [chosen?.model, ...Object.values(others)].includes(search) ? '' : search.trim();
  const groups = providers.map(({ id: providerId, name }, index) => {
    const listed = (lists[index]?.data ?? []).filter(({ embedding }) => embedding === (role === 'embedding'));
    const models = new Set(listed.map(({ id }) => id).sort());
    if (chosen?.providerId === providerId) models.add(chosen.model);
    // A list can be missing or incomplete, so a name that matches nothing is offered as typed.
    if (typed && ![...models].some((model) => model.toLowerCase().includes(typed.toLowerCase())))
      models.add(typed);
    return {
      group: name,
      items: [...models].map((model) => ({ value: encode({ providerId, model }), label: model })),
    };
  });
  const isOrphan = chosen && providers.every(({ id }) => id !== chosen.providerId);
  const tested = effective && test.variables && encode(test.variables.ref) === encode(effective);

  return (
    <Stack gap="xs">
      <Group gap={8} wrap="nowrap">
        <Select
          flex={1}
          aria-label={label}
          searchable
          disabled={disabled}
          data={[
            ...Object.entries<string>(others).map(([key, text]) => ({ value: encode(key), label: text })),
            ...groups,
          ]}
          value={isOrphan ? null : encode(value)}
          placeholder={isOrphan ? t('picker.orphan', { model: chosen.model }) : undefined}
          onFocus={({ target }) => target.select()}
          onSearchChange={setSearch}
          onChange={(picked) => picked && onChange(JSON.parse(picked) as ModelRef | Other)}
        />
        <Button
          variant="default"
          disabled={!effective}
          loading={test.isPending}
          onClick={() => effective && test.mutate({ role, ref: effective })}
        >
          {t('test')}
        </Button>
        {effective && (
          <IconButton
            icon={IconAdjustmentsHorizontal}
            label={t('facts.title')}
            onClick={() => setShowsFacts(true)}
          />
        )}
      </Group>
      {tested && test.data && (
        <div role="status">
          <StateBadge tone="good">
            {t('picker.works', { time: formatDuration(test.data.durationMs) })}
          </StateBadge>
        </div>
      )}
      {tested && <ErrorNote error={test.error} />}
      {effective && showsFacts && <FactsDialog modelRef={effective} onClose={() => setShowsFacts(false)} />}
    </Stack>
  );
}
