import type { Token } from 'markdown-it';

/** What a reader sees of a run of inline Markdown. */
export function plainText({ children }: Token): string {
  return (children ?? [])
    .map(({ type, content }) => {
      if (type === 'softbreak' || type === 'hardbreak') return '\n';
      return type === 'text' || type === 'code_inline' ? content : '';
    })
    .join('');
}
