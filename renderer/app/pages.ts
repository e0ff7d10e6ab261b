import { IconHexagons, IconListDetails, IconSettings, IconTerminal2, IconWorld } from '@tabler/icons-react';
import { AgentsPage } from '../agents/agents-page.tsx';
import { LogsPage } from '../logs/logs-view.tsx';
import { RemotePage } from '../remote/remote-page.tsx';
import { SettingsPage } from '../settings/settings-page.tsx';
import { TasksPage } from '../tasks/tasks-view.tsx';
import { featurePages, type PageSlot } from './slots.ts';

export const pages: PageSlot[] = [
  { id: 'agents', label: 'agents:title', icon: IconHexagons, component: AgentsPage },
  { id: 'tasks', label: 'tasks:title', icon: IconListDetails, component: TasksPage },
  { id: 'logs', label: 'logs:title', icon: IconTerminal2, component: LogsPage },
  { id: 'remote', label: 'remote:title', icon: IconWorld, component: RemotePage },
  ...featurePages,
];

export const settingsPage: PageSlot = {
  id: 'settings',
  label: 'settings:title',
  icon: IconSettings,
  component: SettingsPage,
};

export const allPages = [...pages, settingsPage];
