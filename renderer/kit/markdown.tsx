import { Typography } from '@mantine/core';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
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

/** For text from anyone: HTML stays text, and nothing is fetched. */
export const Markdown = memo(function Markdown({ children }: { children: string }): ReactNode {
  return (
    <Typography className={classes.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {children}
      </ReactMarkdown>
    </Typography>
  );
});
