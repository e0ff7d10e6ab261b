import { Modal, type ModalProps } from '@mantine/core';
import { type ComponentProps, type ReactNode, useEffect, useState } from 'react';
import { DialogForm } from './dialog-form.tsx';

type FormDialogProps = Pick<ModalProps, 'title' | 'size' | 'zIndex' | 'onClose'> &
  Omit<ComponentProps<typeof DialogForm>, 'onCancel'>;

/** A form in a dialog that is open while it is mounted. A stray click beside it loses nothing. */
export function FormDialog({ title, size, zIndex, onClose, ...form }: FormDialogProps): ReactNode {
  // Mantine gives the focus back only when a dialog that stays mounted closes.
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
  return (
    <Modal opened closeOnClickOutside={false} {...{ title, size, zIndex, onClose }}>
      <DialogForm {...form} onCancel={onClose} />
    </Modal>
  );
}
