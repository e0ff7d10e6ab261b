import { Typography } from '@mantine/core';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Capped } from './capped.tsx';
import classes from './kit.module.css';

function ExternalLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href || !/^(https?|mailto):/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const components: Components = {
  a: ExternalLink,
  // Loading an image would tell its server whatever a model put in the address.
  img: ({ src, alt }) => <ExternalLink href={src}>{alt || src}</ExternalLink>,
};

const MARKS_PER_PARAGRAPH = 1000;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){30}/m;

/** The parser's time is quadratic in a paragraph's marks, and deep nesting overflows its stack. */
function isTooTangled(text: string): boolean {
  const marks = (paragraph: string): number => paragraph.replace(/[^*_~[\]]/g, '').length;
  return (
    DEEP_NESTING.test(text) ||
    text.split(/\n\r?\n/).some((paragraph) => marks(paragraph) > MARKS_PER_PARAGRAPH)
  );
}

/** For text from anyone: HTML stays text, nothing is fetched, and nothing can freeze the page. */
export const Markdown = memo(function Markdown({ children }: { children: string }): ReactNode {
  return (
    <Capped text={children}>
      {(shown) => (
        <Typography className={classes.markdown}>
          {isTooTangled(shown) ? (
            <p>{shown}</p>
          ) : (
            <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
              {shown}
            </ReactMarkdown>
          )}
        </Typography>
      )}
    </Capped>
  );
});
