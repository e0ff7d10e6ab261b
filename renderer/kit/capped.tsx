import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { download } from './files.ts';

/** Laying out more than this would freeze the page. */
const SHOWN_CHARS = 30_000;

/** Shows the start of a very long text, and offers the whole as a file. */
export function Capped({
  text,
  children,
}: {
  text: string;
  children: (shown: string) => ReactNode;
}): ReactNode {
  const { t } = useTranslation();
  return (
    <>
      {children(text.slice(0, SHOWN_CHARS))}
      {text.length > SHOWN_CHARS && (
        <Anchor
          component="button"
          type="button"
          ta="left"
          onClick={() => download('text.txt', text, 'text/plain')}
        >
          {t('cut')}
        </Anchor>
      )}
    </>
  );
}
