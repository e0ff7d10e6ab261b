import { markdown } from '@codemirror/lang-markdown';
import { yaml, yamlFrontmatter, yamlLanguage } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { unifiedMergeView } from '@codemirror/merge';
import { useCallbackRef } from '@mantine/hooks';
import { tags } from '@lezer/highlight';
import CodeMirror, { EditorView, type Extension } from '@uiw/react-codemirror';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import type { SkillProblem } from '../../../../main/skills/skill.ts';
import classes from './code.module.css';
import { completeFields } from './completion.ts';

const SETUP = { foldGutter: false, closeBrackets: false, highlightSelectionMatches: false };

const highlighting = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.definition(tags.propertyName), color: 'var(--mantine-color-blue-text)' },
    { tag: tags.heading, fontWeight: '650', color: 'var(--mantine-color-honey-text)' },
    { tag: tags.strong, fontWeight: '650' },
    { tag: tags.emphasis, fontStyle: 'italic' },
    { tag: [tags.monospace, tags.string, tags.url], color: 'var(--mantine-color-green-text)' },
    { tag: [tags.comment, tags.meta, tags.punctuation], color: 'var(--mantine-color-dimmed)' },
  ]),
);

function extensionsFor(path: string): Extension[] {
  const common = [
    highlighting,
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': path, tabindex: '0' }),
  ];
  if (/\.ya?ml$/i.test(path)) return [...common, yaml()];
  return /\.md$/i.test(path) ? [...common, yamlFrontmatter({ content: markdown() })] : common;
}

interface CodeEditorProps {
  path: string;
  text: string;
  isDefinition: boolean;
  problems: SkillProblem[];
  /** Each new object moves the cursor to its line. */
  goTo?: { line: number };
  onChange: (text: string) => void;
}

export function CodeEditor({
  path,
  text,
  isDefinition,
  problems,
  goTo,
  onChange,
}: CodeEditorProps): ReactNode {
  const [view, setView] = useState<EditorView>();
  const extensions = useMemo(
    () => [
      ...extensionsFor(path),
      lintGutter(),
      isDefinition ? yamlLanguage.data.of({ autocomplete: completeFields }) : [],
    ],
    [path, isDefinition],
  );
  // The editor is set up afresh for each new handler, so it gets one that never changes.
  const handleChange = useCallbackRef(onChange);

  useEffect(() => {
    if (!view) return;
    const diagnostics = problems
      .filter(({ file }) => file === path)
      .map(({ line, severity, message }) => ({ ...rangeOfLine(view, line), severity, message }));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, problems, path]);

  useEffect(() => {
    if (!view || !goTo) return;
    view.dispatch({ selection: { anchor: rangeOfLine(view, goTo.line).from }, scrollIntoView: true });
    view.focus();
  }, [view, goTo]);

  return (
    <CodeMirror
      className={classes.code}
      theme="none"
      basicSetup={SETUP}
      indentWithTab={false}
      value={text}
      extensions={extensions}
      onChange={handleChange}
      onCreateEditor={setView}
    />
  );
}

function rangeOfLine({ state: { doc } }: EditorView, line: number): { from: number; to: number } {
  const { from, to } = doc.line(Math.min(line, doc.lines));
  return { from, to };
}

/** `after`, marked with what it removes from and adds to `before`. */
export function Difference({
  path,
  before,
  after,
}: {
  path: string;
  before: string;
  after: string;
}): ReactNode {
  const extensions = useMemo(
    () => [...extensionsFor(path), unifiedMergeView({ original: before, mergeControls: false })],
    [path, before],
  );
  return (
    <CodeMirror
      key={before}
      className={classes.code}
      theme="none"
      basicSetup={SETUP}
      editable={false}
      value={after}
      extensions={extensions}
    />
  );
}
