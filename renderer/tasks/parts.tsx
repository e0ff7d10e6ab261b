import { Anchor, Button, Spoiler, Stack, Text } from '@mantine/core';
import { IconFile } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { FilePart, Part } from '../../main/tasks/task.ts';
import { CodeBlock, Copyable, download, formatBytes, Markdown } from '../kit/index.ts';

/** Laying out more than this would freeze the page. */
const SHOWN_CHARS = 30_000;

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

/** Shows the start of a very long text, and offers the whole as a file. */
export function Capped({
  text,
  children,
}: {
  text: string;
  children: (shown: string) => ReactNode;
}): ReactNode {
  const { t } = useTranslation('tasks');
  return (
    <>
      {children(text.slice(0, SHOWN_CHARS))}
      {text.length > SHOWN_CHARS && (
        <Anchor component="button" ta="left" onClick={() => download('text.txt', text, 'text/plain')}>
          {t('cut')}
        </Anchor>
      )}
    </>
  );
}

function Typed({ text }: { text: string }): ReactNode {
  const { t } = useTranslation('tasks');
  return (
    <Spoiler maxHeight={110} showLabel={t('showAll')} hideLabel={t('showLess')}>
      <Text size="md" style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
        {text}
      </Text>
    </Spoiler>
  );
}

/** A caller's text shows as it was `typed`; an agent's is Markdown. */
export function Parts({ parts, typed }: { parts: Part[]; typed?: boolean }): ReactNode {
  const { t } = useTranslation('tasks');
  return (
    <Stack gap={8} miw={0}>
      {parts.map((part, index) =>
        part.kind === 'file' ? (
          <Attachment key={index} {...part} />
        ) : (
          <Capped key={index} text={part.kind === 'text' ? part.text : JSON.stringify(part.data, null, 2)}>
            {(shown) => {
              if (part.kind === 'data') return <CodeBlock label={t('data')} value={shown} maxHeight={260} />;
              return typed ? <Typed text={shown} /> : <Markdown>{shown}</Markdown>;
            }}
          </Capped>
        ),
      )}
    </Stack>
  );
}
