import { Stack, Text } from '@mantine/core';
import { IconEyeOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outputs } from '../../../api/client.ts';
import { CodeBlock, Empty, Markdown } from '../../../kit/index.ts';
import classes from '../skills.module.css';
import type { OpenFile } from './use-workspace.ts';

export const RESULT_VIEWS = ['preview', 'card', 'prompt'];

export type Inspection = Outputs['skills']['inspect'];

/** Tall enough that the pane scrolls, and not the block inside it. */
const UNBOUNDED = 1e7;

interface ResultProps {
  view: string;
  file: OpenFile | undefined;
  inspection: Inspection | undefined;
}

/** What the text comes to: rendered, as a card, or as the model's prompt. */
export function Result({ view, file, inspection }: ResultProps): ReactNode {
  const { t } = useTranslation('skills');
  if (!inspection) return null;
  const { result } = inspection;
  if (!result) return <Empty icon={IconEyeOff} title={t('result.none')} description={t('result.noneHint')} />;
  const showsOwnText = file && !file.disk.isDefinition && /\.md$/i.test(file.path);
  const [hint, value] =
    view === 'card'
      ? [t('result.cardHint'), JSON.stringify(result.card, null, 2)]
      : [t(`result.promptHint.${result.runner}`), result.prompt];
  return (
    <Stack
      className={classes.scroll}
      p="md"
      gap="xs"
      tabIndex={0}
      role="region"
      aria-label={t(`views.${view}`)}
    >
      {view === 'preview' ? (
        <Markdown>{showsOwnText ? file.text : result.instructions}</Markdown>
      ) : (
        <>
          <Text size="xs" c="dimmed">
            {hint}
          </Text>
          {value && (
            <div>
              <CodeBlock label={t(`views.${view}`)} value={value} maxHeight={UNBOUNDED} />
            </div>
          )}
        </>
      )}
    </Stack>
  );
}
