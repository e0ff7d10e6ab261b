import { ActionIcon, type ActionIconProps, Tooltip } from '@mantine/core';
import type { TablerIcon } from '@tabler/icons-react';
import type { ComponentProps, ReactNode } from 'react';

type IconButtonProps = { icon: TablerIcon; label: string } & ActionIconProps &
  Omit<ComponentProps<'button'>, keyof ActionIconProps>;

/** `label` is both its tooltip and its accessible name. */
export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label}>
      <ActionIcon aria-label={label} {...rest}>
        <Icon size={rest.size === 'sm' ? 14 : 16} />
      </ActionIcon>
    </Tooltip>
  );
}
