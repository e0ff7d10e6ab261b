import { Button, Group, Modal, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { ErrorNote } from '../../kit/index.ts';

interface FormDialogProps {
  title: string;
  /** The verb on the submit button. */
  action: string;
  mutation: { isPending: boolean; error: { message: string } | null };
  /** A button to show with the error. */
  remedy?: ReactNode;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog({
  title,
  action,
  mutation,
  remedy,
  onSubmit,
  onClose,
  children,
}: FormDialogProps): ReactNode {
  const { t } = useTranslation();
  return (
    <Modal opened title={title} onClose={onClose} closeButtonProps={{ 'aria-label': t('close') }}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <Stack gap="sm">
          {children}
          <ErrorNote error={mutation.error}>{remedy}</ErrorNote>
          <Group justify="flex-end" gap={8} mt="xs">
            <Button variant="default" onClick={onClose}>
              {t('cancel')}
            </Button>
            <Button type="submit" loading={mutation.isPending}>
              {action}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
