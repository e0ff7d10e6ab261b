import { Alert, Group, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { IconAlertTriangle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';

/** A stored failure has its `code`; the control API gives the same as `data.reason`. */
interface Failure {
  message: string;
  code?: string;
  data?: { reason?: string } | null;
}

/** The host writes English. Another language words the kind of failure, over the host's exact cause. */
function Explanation({ failure: { message, code, data } }: { failure: Failure }): ReactNode {
  const { i18n } = useTranslation();
  const wording = i18n.getResource(i18n.language, 'errors', String(data?.reason ?? code)) as
    string | undefined;
  if (!wording) return message;
  return (
    <>
      {wording}
      <Text span display="block" size="xs" lang="en">
        {message}
      </Text>
    </>
  );
}

interface ErrorNoteProps {
  /** Nothing is shown without one, so a query's `error` can be passed as it is. */
  error: Failure | string | null | undefined;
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
          {typeof error === 'string' ? error : <Explanation failure={error} />}
        </Text>
        {children && <Group gap={8}>{children}</Group>}
      </Group>
    </Alert>
  );
}

/** A query's error, unless the host is merely away and the last answer is on show: the banner says that once. */
export function errorBeside(answer: unknown, error: Failure | null): Failure | null {
  return answer === undefined || error?.data ? error : null;
}

/** For a failed action that has no place of its own on the screen. */
export function notifyError(failure: Failure): void {
  notifications.show({
    id: failure.message,
    color: 'red',
    message: <Explanation failure={failure} />,
    autoClose: 12_000,
  });
}

export function notify(message: ReactNode): string {
  return notifications.show({ message });
}
