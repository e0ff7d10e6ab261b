import { Button, Group, Stack } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { ErrorNote } from './errors.tsx';

interface DialogFormProps {
  /** The verb on the submit button. */
  action: string;
  request: { isPending: boolean; error: { message: string } | null };
  /** A button to show with the error. */
  remedy?: ReactNode;
  onSubmit: (fields: FormData) => void;
  /** Closes the dialogs of `modals.open` unless given. */
  onCancel?: () => void;
  cancelLabel?: string;
  children: ReactNode;
}

/** For a mutation whose failure is shown in its form, and whose secrets should not linger in the cache. */
export const IN_DIALOG = { meta: { inline: true }, gcTime: 0 };

export function DialogForm(props: DialogFormProps): ReactNode {
  const {
    action,
    request,
    remedy,
    onSubmit,
    onCancel = () => modals.closeAll(),
    cancelLabel,
    children,
  } = props;
  const { t } = useTranslation();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new FormData(event.currentTarget));
      }}
    >
      <Stack gap="sm">
        {children}
        <ErrorNote error={request.error}>{remedy}</ErrorNote>
        <Group justify="flex-end" gap={8} mt="xs">
          <Button variant="default" onClick={onCancel}>
            {cancelLabel ?? t('cancel')}
          </Button>
          <Button type="submit" loading={request.isPending}>
            {action}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** Undefined for a field that is absent or empty. */
export function fieldText(fields: FormData, name: string): string | undefined {
  const value = fields.get(name);
  return typeof value === 'string' && value !== '' ? value : undefined;
}
