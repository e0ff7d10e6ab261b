import { NumberInput, type NumberInputProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';

interface OptionalNumberProps extends Omit<NumberInputProps, 'value' | 'onChange'> {
  value: number | null;
  onSave: (value: number | null) => void;
}

/** A number that may be blank. It is saved on Enter and on leaving the field. */
export function OptionalNumber({ value, onSave, ...props }: OptionalNumberProps): ReactNode {
  const [draft, setDraft] = useState<number | string>();
  const save = (): void => {
    if (draft !== undefined) onSave(draft === '' ? null : Number(draft));
    setDraft(undefined);
  };
  return (
    <NumberInput
      w={140}
      hideControls
      allowNegative={false}
      clampBehavior="none"
      {...props}
      value={draft ?? value ?? ''}
      onChange={(typed) => setDraft(typed === (value ?? '') ? undefined : typed)}
      onBlur={save}
      onKeyDown={({ key }) => key === 'Enter' && save()}
    />
  );
}
