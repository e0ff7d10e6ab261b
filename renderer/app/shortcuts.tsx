import { Kbd } from '@mantine/core';
import { modals } from '@mantine/modals';
import { t } from 'i18next';
import { Facts } from '../kit/index.ts';

const SHORTCUTS = {
  palette: 'Ctrl/⌘ K',
  pages: 'Alt 1…9',
  search: '/',
  rows: '↑ ↓',
  close: 'Esc',
  help: '?',
};

export function showShortcuts(): void {
  modals.open({
    modalId: 'shortcuts',
    title: t('app:shortcuts.title'),
    children: (
      <Facts
        labelWidth={280}
        items={Object.entries(SHORTCUTS).map(([name, keys]) => [
          t(`app:shortcuts.${name}`),
          <Kbd>{keys}</Kbd>,
        ])}
      />
    ),
  });
}
