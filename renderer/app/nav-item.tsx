import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import classes from './frame.module.css';

interface NavItemProps {
  href: string;
  label: string;
  icon: ReactNode;
  current: boolean;
  /** Shown at the far end. */
  children?: ReactNode;
}

export function NavItem({ href, label, icon, current, children }: NavItemProps): ReactNode {
  return (
    <a href={`#${href}`} className={classes.item} aria-current={current ? 'page' : undefined}>
      {icon}
      <Text span inherit truncate flex={1}>
        {label}
      </Text>
      {children}
    </a>
  );
}
