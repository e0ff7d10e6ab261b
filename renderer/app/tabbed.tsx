import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { Boundary } from './boundary.tsx';
import classes from './frame.module.css';

interface TabbedProps {
  /** A tab's address is this, then its id. */
  base: string;
  tabs: { id: string; label: string }[];
  current: string;
  children: ReactNode;
}

export function Tabbed({ base, tabs, current, children }: TabbedProps): ReactNode {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  return (
    <Tabs
      value={current}
      onChange={(id) => navigate(`${base}/${id}`)}
      classNames={{ root: classes.tabs, list: classes.tabList, tab: classes.tab, panel: classes.tabs }}
    >
      <Tabs.List>
        {tabs.map(({ id, label }) => (
          <Tabs.Tab key={id} value={id}>
            {t(label)}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel value={current}>
        <Boundary key={current}>{children}</Boundary>
      </Tabs.Panel>
    </Tabs>
  );
}
