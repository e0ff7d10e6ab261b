import { Group, Text } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { IconCheck, IconCopy } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Capped } from './capped.tsx';
import { IconButton } from './icon-button.tsx';
import classes from './kit.module.css';

interface CopyProps {
  value: string;
  /** What the value is, as in "Copy {label}". */
  label: string;
}

export function CopyIcon({ value, label }: CopyProps): ReactNode {
  const { t } = useTranslation();
  const { copy, copied } = useClipboard();
  return (
    <IconButton
      size="sm"
      icon={copied ? IconCheck : IconCopy}
      label={copied ? t('copied') : t('copyNamed', { name: label })}
      onClick={() => copy(value)}
    />
  );
}

/** One line of monospaced text, cut to fit, with a copy button. */
export function Copyable({ value, label, children }: CopyProps & { children?: ReactNode }): ReactNode {
  return (
    <Group gap={4} wrap="nowrap" miw={0}>
      <Text span ff="monospace" size="xs" truncate title={value}>
        {children ?? value}
      </Text>
      <CopyIcon value={value} label={label} />
    </Group>
  );
}

export function CodeBlock({
  value,
  label,
  maxHeight = 420,
}: CopyProps & { maxHeight?: number | string }): ReactNode {
  return (
    <Capped text={value}>
      {(shown) => (
        <div className={classes.codeBlock}>
          <pre tabIndex={0} role="group" aria-label={label} style={{ maxHeight }}>
            {shown}
          </pre>
          <CopyIcon value={value} label={label} />
        </div>
      )}
    </Capped>
  );
}
