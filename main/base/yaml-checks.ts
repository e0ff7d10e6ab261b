import { Lexer, isCollection, isScalar, visit, type Document } from 'yaml';

/** About 4,000 fields, which parse in a moment. A block of text counts as one, however long it is. */
const MAX_YAML_TOKENS = 30_000;

/** Why `yaml` is too much to parse, if it is. */
export function sizeFault(yaml: string): string | undefined {
  if (new Lexer().lex(yaml).drop(MAX_YAML_TOKENS).next().done) return undefined;
  return 'The YAML holds more than about 4,000 fields and items. Move its data into a file of its own.';
}

/** The library allows circular values, and its own check for repeated keys takes quadratic time. */
export function checkStructure(document: Document, report: (offset: number, message: string) => void): void {
  visit(document, {
    Alias(_, { source, range }, ancestors) {
      if (ancestors.some((node) => isCollection(node) && node.anchor === source)) {
        report(range?.[0] ?? 0, `*${source} contains itself. Write the value out in full.`);
      }
    },
    Map(_, map) {
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          report(key.range?.[0] ?? 0, `"${String(key.value)}" is set twice. Remove one of them.`);
        }
        seen.add(key.value);
      }
    },
  });
}
