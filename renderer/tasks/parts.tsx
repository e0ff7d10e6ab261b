import { Button, Spoiler, Stack, Text } from '@mantine/core';
import { IconFile } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { FilePart, Part } from '../../main/tasks/task.ts';
import { Capped, CodeBlock, Copyable, download, formatBytes, Markdown } from '../kit/index.ts';

export function textOf(parts: Part[]): string {
  return parts.flatMap((part) => (part.kind === 'text' ? part.text : [])).join('\n');
}

function Attachment({ file }: FilePart): ReactNode {
  const { t } = useTranslation('tasks');
  const name = file.name ?? t('file');
  if ('uri' in file) return <Copyable label={name} value={file.uri} />;
  const save = (): void =>
    download(name, Uint8Array.fromBase64(file.bytes.replaceAll('-', '+').replaceAll('_', '/')));
  return (
    <Button
      variant="default"
      size="xs"
      w="fit-content"
      maw="100%"
      leftSection={<IconFile size={14} />}
      onClick={save}
    >
      {name} · {formatBytes(Math.floor(file.bytes.length * 0.75))}
    </Button>
  );
}

function Typed({ text }: { text: string }): ReactNode {
  const { t } = useTranslation('tasks');
  return (
    <Spoiler maxHeight={110} showLabel={t('showAll')} hideLabel={t('showLess')}>
      <Capped text={text}>
        {(shown) => (
          <Text size="md" style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
            {shown}
          </Text>
        )}
      </Capped>
    </Spoiler>
  );
}

/** A caller's text shows as it was `typed`; an agent's is Markdown. */
export function Parts({ parts, typed }: { parts: Part[]; typed?: boolean }): ReactNode {
  const { t } = useTranslation('tasks');
  return (
    <Stack gap={8} miw={0}>
      {parts.map((part, index) => {
        if (part.kind === 'file') return <Attachment key={index} {...part} />;
        if (part.kind === 'data')
          return (
            <CodeBlock
              key={index}
              label={t('data')}
              value={JSON.stringify(part.data, null, 2)}
              maxHeight={260}
            />
          );
        return typed ? <Typed key={index} text={part.text} /> : <Markdown key={index}>{part.text}</Markdown>;
      })}
    </Stack>
  );
}
