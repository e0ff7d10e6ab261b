import { Alert, Group, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { IconAlertTriangle } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface ErrorNoteProps {
  /** Nothing is shown without one, so a query's `error` can be passed as it is. */
  error: { message: string } | string | null | undefined;
  title?: string;
  /** Buttons that remedy it. */
  children?: ReactNode;
}

export function ErrorNote({ error, title, children }: ErrorNoteProps): ReactNode {
  if (!error) return null;
  return (
    <Alert color="red" icon={<IconAlertTriangle size={16} />} title={title} flex="none">
      <Group justify="space-between" gap="xs">
        <Text flex="1 1 20em" style={{ overflowWrap: 'anywhere' }}>
          {typeof error === 'string' ? error : error.message}
        </Text>
        {children && <Group gap={8}>{children}</Group>}
      </Group>
    </Alert>
  );
}

/** For a failed action that has no place of its own on the screen. */
export function notifyError({ message }: { message: string }): void {
  notifications.show({
    id: message,
    color: 'red',
    message,
    autoClose: 12_000,
  });
}

export function notify(message: ReactNode): string {
  return notifications.show({ message });
}
