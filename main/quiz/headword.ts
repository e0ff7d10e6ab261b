const ENTRY = /^([\p{L}\d][^:：|.,;!?。，]{0,39}?)(?:: |： ?| [-–—=] | ?—— ?| \| )([^|]{6,300}?)(?: \|)?$/u;
const MAX_WORDS = 4;
/** What stands before a colon without being a term. */
const LABEL =
  /^(notes?|tips?|hint|warning|caution|important|remember|examples?|sources?|authors?|title|subject|date|name|class|e-?mail|from|to|summary|answer|question|solution|term|word|[QA]\d*)$|^(chapter|section|part|unit|lesson|step|figure|table|question|slide|page) \w+$|^(注意?|提示|例如?|来源|作者|标题|答案?|问题?|术语|第.+)$/i;

/** The two halves of a line of a glossary or a timeline, such as "Osmosis: the movement of water" or a table's row. */
export function headwordOf(line: string): { term: string; meaning: string } | undefined {
  const [, term, meaning] = ENTRY.exec(line) ?? [];
  if (!term || !meaning || LABEL.test(term) || term.split(' ').length > MAX_WORDS) return undefined;
  return { term, meaning };
}
