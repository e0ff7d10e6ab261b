import { Box, Button, Stack } from '@mantine/core';
import { IconMessage, IconMessagePlus } from '@tabler/icons-react';
import { type ReactNode, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import type { Part } from '../../main/tasks/task.ts';
import { Empty, IconButton, useDraft } from '../kit/index.ts';
import classes from './chat.module.css';
import { Composer } from './composer.tsx';

interface ChatProps {
  /** Where unsent text is kept. */
  draftKey: string;
  name: string;
  description: string;
  /** Buttons that fill in a first message. */
  starters: (onText: (text: string) => void) => ReactNode;
  /** Shown beside Send. */
  controls?: ReactNode;
  placeholder: string;
  disabled?: boolean;
  turns: ReactNode[];
  onSend: (parts: Part[]) => Promise<unknown>;
  onReset: () => void;
}

export function Chat({
  draftKey,
  name,
  description,
  starters,
  controls,
  turns,
  onSend,
  onReset,
  ...composer
}: ChatProps): ReactNode {
  const { t } = useTranslation('chat');
  const [text, setText] = useDraft(draftKey, '');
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
          <Composer {...composer} text={text} onTextChange={setText} onSend={send}>
            {turns.length > 0 && <IconButton icon={IconMessagePlus} label={t('new')} onClick={onReset} />}
            {controls}
          </Composer>
        </Stack>
      </Box>
    </>
  );
}

export function Examples({
  skills,
  onText,
}: {
  skills: { examples: string[] }[];
  onText: (text: string) => void;
}): ReactNode {
  return skills
    .flatMap(({ examples }) => examples)
    .slice(0, 3)
    .map((example, index) => (
      <Button
        key={index}
        variant="default"
        size="xs"
        fw={450}
        maw={420}
        className={classes.example}
        onClick={() => onText(example)}
      >
        {example}
      </Button>
    ));
}
