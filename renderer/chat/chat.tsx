import { Box, Stack } from '@mantine/core';
import { IconMessage, IconMessagePlus } from '@tabler/icons-react';
import { type ReactNode, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import type { Part } from '../../main/tasks/task.ts';
import { Empty, IconButton, useDraft } from '../kit/index.ts';
import classes from './chat.module.css';
import { Composer } from './composer.tsx';

interface ChatProps {
  /** The agent's id. What is not yet sent is kept under it. */
  target: string;
  name: string;
  description: string;
  /** Buttons that fill in a first message. */
  starters: (onText: (text: string) => void) => ReactNode;
  /** Shown above the message box. */
  notice?: ReactNode;
  /** Shown beside Send. */
  controls?: ReactNode;
  placeholder: string;
  disabled?: boolean;
  turns: ReactNode[];
  onSend: (parts: Part[]) => Promise<unknown>;
  onReset: () => void;
}

export function Chat({
  name,
  description,
  starters,
  notice,
  controls,
  turns,
  onSend,
  onReset,
  ...composer
}: ChatProps): ReactNode {
  const { t } = useTranslation('chat');
  const [text, setText] = useDraft(`message.${composer.target}`, '');
  const thread = useRef<HTMLDivElement>(null);
  const send = async (parts: Part[]): Promise<void> => {
    await onSend(parts);
    thread.current?.scrollTo({ top: 0 });
  };
  return (
    <>
      <div ref={thread} className={classes.thread} role="region" aria-label={t('conversation')} tabIndex={0}>
        {turns.length > 0 ? (
          <Stack className={classes.column} gap="xl" mb="auto">
            {turns}
          </Stack>
        ) : (
          <Empty icon={IconMessage} title={t('empty', { name })} description={description}>
            {starters(setText)}
          </Empty>
        )}
      </div>
      <Box px={24} pb={20} flex="none">
        <Stack className={classes.column} gap={8}>
          {notice}
          <Composer {...composer} text={text} onTextChange={setText} onSend={send}>
            {turns.length > 0 && <IconButton icon={IconMessagePlus} label={t('new')} onClick={onReset} />}
            {controls}
          </Composer>
        </Stack>
      </Box>
    </>
  );
}
