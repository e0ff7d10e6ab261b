import { TextInput } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface SearchInputProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** The `/` key focuses the first on the screen. */
export function SearchInput({ label, value, onChange }: SearchInputProps): ReactNode {
  return (
    <TextInput
      type="search"
      flex="0 1 240px"
      maxLength={500}
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={14} />}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
