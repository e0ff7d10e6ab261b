import { EmptyState } from '@mantine/core';
import type { TablerIcon } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface EmptyProps {
  icon: TablerIcon;
  title: string;
  /** What would appear here, and how to get it. */
  description?: ReactNode;
  /** Buttons. */
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, description, children }: EmptyProps): ReactNode {
  return (
    <EmptyState
      size="sm"
      py={48}
      px="md"
      m="auto"
      maw={460}
      style={{ overflowWrap: 'anywhere' }}
      icon={<Icon style={{ strokeWidth: 1.25 }} />}
      title={title}
      description={description}
    >
      {children && <EmptyState.Actions mt="xs">{children}</EmptyState.Actions>}
    </EmptyState>
  );
}
