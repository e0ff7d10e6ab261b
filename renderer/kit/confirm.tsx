import { Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { t } from 'i18next';

interface Confirmation {
  title: string;
  /** What will be lost. */
  body: string;
  /** The verb on the red button. */
  action: string;
  onConfirm: () => void;
}

/** Asks before something that cannot be undone. */
export function confirmDanger({ title, body, action, onConfirm }: Confirmation): void {
  modals.openConfirmModal({
    title,
    children: <Text>{body}</Text>,
    labels: { confirm: action, cancel: t('cancel') },
    confirmProps: { color: 'red' },
    onConfirm,
  });
}
