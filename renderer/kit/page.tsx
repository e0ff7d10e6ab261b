import { Box, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import classes from './kit.module.css';

interface Headed {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A whole screen. Its children fill the height under the header; wrap them in `PageBody` to scroll. */
export function Page({
  title,
  description,
  actions,
  icon,
  children,
}: Headed & { icon?: ReactNode }): ReactNode {
  useDocumentTitle(`${title} · Skep`);
  return (
    <div className={classes.page}>
      <header className={classes.pageHeader}>
        {icon}
        <Title order={1} lineClamp={1} miw={0} style={{ overflowWrap: 'anywhere' }}>
          {title}
        </Title>
        <Text component="div" c="dimmed" truncate flex={1}>
          {description}
        </Text>
        <Group gap={8} wrap="nowrap" flex="none">
          {actions}
        </Group>
      </header>
      {children}
    </div>
  );
}

/** The padded, scrolling part of a page or tab, held to a readable width unless it is `wide`. */
export function PageBody({ wide, children }: { wide?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className={classes.scroll} tabIndex={0}>
      <Stack gap="xl" maw={wide ? undefined : 860} mx="auto">
        {children}
      </Stack>
    </div>
  );
}

export function Section({ title, description, actions, children }: Headed): ReactNode {
  return (
    <Stack component="section" gap="sm">
      <Group justify="space-between" align="flex-end" wrap="nowrap">
        <Box miw={0}>
          <Title order={2}>{title}</Title>
          {description && (
            <Text c="dimmed" mt={2}>
              {description}
            </Text>
          )}
        </Box>
        <Group gap={8} wrap="nowrap" flex="none">
          {actions}
        </Group>
      </Group>
      {children}
    </Stack>
  );
}

/** A row of filters and buttons above a list. */
export function FilterBar({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.filterBar}>{children}</div>;
}
