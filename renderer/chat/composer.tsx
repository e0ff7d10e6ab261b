import { Button, FileButton, Group, Pill, Text, Textarea } from '@mantine/core';
import { IconArrowUp, IconPaperclip } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { isTRPCClientError } from '@trpc/client';
import { type DragEvent, type KeyboardEvent, type ReactNode, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import type { AppRouter } from '../../main/host/api/router.ts';
import type { Part } from '../../main/tasks/task.ts';
import { ErrorNote, fileToBase64, formatBytes, IconButton, useBulkyDraft } from '../kit/index.ts';
import classes from './chat.module.css';

async function partsOf(text: string, files: File[]): Promise<Part[]> {
  const attachments = files.map(async (file): Promise<Part> => {
    const mimeType = file.type || undefined;
    return { kind: 'file', file: { name: file.name, mimeType, bytes: await fileToBase64(file) } };
  });
  const words: Part[] = text.trim() ? [{ kind: 'text', text }] : [];
  return [...words, ...(await Promise.all(attachments))];
}

/** A chosen file is only a reference, which breaks when the file is moved or saved again. */
async function copyOf(file: File): Promise<File> {
  return new File([await file.arrayBuffer()], file.name, { type: file.type });
}

/** A copy's `lastModified` is the moment at which it was attached. */
function isSame(one: File, other: File): boolean {
  return one.name === other.name && one.size === other.size && one.lastModified === other.lastModified;
}

interface ComposerProps {
  /** The id of the agent that it writes to. Unsent files are kept under it. */
  target: string;
  text: string;
  onTextChange: (change: (text: string) => string) => void;
  placeholder: string;
  /** What was typed is cleared only once this resolves. */
  onSend: (parts: Part[]) => Promise<unknown>;
  disabled?: boolean;
  /** More controls, beside Send. */
  children?: ReactNode;
}

export function Composer({
  target,
  text,
  onTextChange,
  placeholder,
  onSend,
  disabled,
  children,
}: ComposerProps): ReactNode {
  const { t } = useTranslation('chat');
  const [files, setFiles] = useBulkyDraft<File>(`attachments.${target}`);
  const resetPicker = useRef<() => void>(null);
  const send = useMutation({
    meta: { inline: true },
    mutationFn: async (draft: { text: string; files: File[] }) =>
      onSend(await partsOf(draft.text, draft.files)),
    onSuccess(_, sent) {
      onTextChange((typed) => (typed.startsWith(sent.text) ? typed.slice(sent.text.length) : typed));
      setFiles((attached) => attached.filter((file) => !sent.files.some((other) => isSame(file, other))));
    },
  });
  const attaching = useMutation({
    mutationFn: (added: File[]) => Promise.all(added.map(copyOf)),
    onSuccess: (copies) => setFiles((attached) => [...attached, ...copies]),
    onSettled: () => resetPicker.current?.(),
  });
  const attach = (added: Iterable<File>): void => attaching.mutate([...added]);
  const isBusy = send.isPending || attaching.isPending;
  const ready = !disabled && !isBusy && (text.trim() !== '' || files.length > 0);

  /** Anywhere else in the window, a dropped file is taken for a skill. */
  function takeFiles(event: DragEvent): void {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    if (event.type === 'drop') attach(event.dataTransfer.files);
  }

  function sendOnEnter(event: KeyboardEvent): void {
    // While an input method is composing, Enter picks a word.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (ready) send.mutate({ text, files });
  }

  return (
    <>
      <ErrorNote error={send.error}>
        {isTRPCClientError<AppRouter>(send.error) && send.error.data?.reason === 'wallet-missing' && (
          <Button component={Link} href="/payments" size="xs" variant="default">
            {t('payments:wallet.setUp')}
          </Button>
        )}
      </ErrorNote>
      <div className={classes.composer} onDragOver={takeFiles} onDrop={takeFiles}>
        <Textarea
          variant="unstyled"
          autosize
          minRows={2}
          maxRows={9}
          aria-label={t('message')}
          placeholder={placeholder}
          value={text}
          onChange={({ currentTarget: { value } }) => onTextChange(() => value)}
          onKeyDown={sendOnEnter}
          onPaste={({ clipboardData }) =>
            clipboardData.types.includes('text/plain') || attach(clipboardData.files)
          }
        />
        <Group gap={6} p={8} pt={4} wrap="nowrap" align="flex-end">
          <FileButton multiple onChange={attach} resetRef={resetPicker}>
            {(props) => <IconButton icon={IconPaperclip} label={t('attach')} {...props} />}
          </FileButton>
          <Group gap={4} flex={1} mih={28}>
            {files.map((file, index) => (
              <Pill
                key={index}
                withRemoveButton
                removeButtonProps={{
                  'aria-label': t('detach', { name: file.name }),
                  'aria-hidden': false,
                  tabIndex: 0,
                }}
                onRemove={() => setFiles((attached) => attached.filter((other) => !isSame(file, other)))}
              >
                {file.name} · {formatBytes(file.size)}
              </Pill>
            ))}
            {files.length === 0 && (
              <Text size="xs" c="dimmed" lineClamp={1}>
                {t('keys')}
              </Text>
            )}
          </Group>
          {children}
          <Button
            size="xs"
            disabled={!ready}
            loading={isBusy}
            leftSection={<IconArrowUp size={14} />}
            onClick={() => send.mutate({ text, files })}
          >
            {t('send')}
          </Button>
        </Group>
      </div>
    </>
  );
}
