import { Alert, Button, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface NoticeProps {
  /** The label of the button that leads to the remedy at `href`. */
  action: string;
  href: string;
  children: string;
}

/** Something to put right, though nothing has failed yet. */
export function Notice({ action, href, children }: NoticeProps): ReactNode {
  return (
    <Alert color="honey" role="note">
      <Group justify="space-between" gap="xs">
        <Text flex="1 1 20em">{children}</Text>
        <Button component={Link} href={href} size="xs" variant="default">
          {action}
        </Button>
      </Group>
    </Alert>
  );
}
