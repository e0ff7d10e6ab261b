import { Box, Paper, Text } from '@mantine/core';
import { type ReactNode, useId } from 'react';
import classes from './kit.module.css';

export function SettingRows({ children }: { children: ReactNode }): ReactNode {
  return <Paper withBorder>{children}</Paper>;
}

interface SettingRowProps {
  label: string;
  description?: ReactNode;
  /** The control. Spreading what it is given onto an input names and describes that input. */
  children: (names: { id: string; 'aria-labelledby': string; 'aria-describedby': string }) => ReactNode;
}

export function SettingRow({ label, description, children }: SettingRowProps): ReactNode {
  const id = useId();
  return (
    <div className={classes.settingRow}>
      <Box flex={1} miw={0}>
        <Text component="label" id={`${id}-label`} htmlFor={id} fw={520}>
          {label}
        </Text>
        <Text id={`${id}-more`} component="div" size="xs" c="dimmed">
          {description}
        </Text>
      </Box>
      {children({ id, 'aria-labelledby': `${id}-label`, 'aria-describedby': `${id}-more` })}
    </div>
  );
}
