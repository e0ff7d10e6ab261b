import { Modal } from '@mantine/core';
import type { ComponentProps, ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { DialogForm } from '../../kit/index.ts';

type FormDialogProps = { title: string; onClose: () => void } & Omit<
  ComponentProps<typeof DialogForm>,
  'onCancel'
>;

export function FormDialog({ title, onClose, ...form }: FormDialogProps): ReactNode {
  const { t } = useTranslation();
  return (
    <Modal opened title={title} onClose={onClose} closeButtonProps={{ 'aria-label': t('close') }}>
      <DialogForm {...form} onCancel={onClose} />
    </Modal>
  );
}
