import { htmlEscape } from 'escape-goat';
import { type Question, type Quiz, rightOption } from '../quiz.ts';
import { hasHan } from '../words.ts';

const LABELS = {
  en: { name: 'Name', date: 'Date', score: 'Score', key: 'Answer key', beyond: 'Goes beyond the source.' },
  zh: { name: '姓名', date: '日期', score: '得分', key: '参考答案', beyond: '超出原文范围。' },
};

const STYLE = `
body { font: 11.5pt/1.45 Georgia, serif; max-width: 44em; margin: 2em auto; padding: 0 1em; }
h1, h2 { font-family: system-ui, sans-serif; font-size: 1.4em; }
.fields { display: flex; gap: 2em; margin: 1.5em 0 2em; }
.fields span { flex: 1; border-bottom: 1px solid; }
.fields span:first-child { flex: 2; }
li { break-inside: avoid; }
main > ol > li, section > ol > li { margin-bottom: 1em; }
p { margin: 0 0 0.3em; }
ol ol { display: grid; grid-template-columns: 1fr 1fr; gap: 0.1em 2.5em; }
section { break-before: page; margin-top: 4em; }
blockquote { margin: 0; padding-left: 0.8em; border-left: 2px solid #bbb; color: #444; }
@media print { body, section { margin-top: 0; } }`;

/** A sheet to print, with the answer key on a page of its own. */
export function toHtml({ title, questions }: Quiz): string {
  const isChinese = questions.every(({ question }) => hasHan(question));
  const labels = isChinese ? LABELS.zh : LABELS.en;
  return `<!doctype html>
<html${isChinese ? ' lang="zh"' : ''}>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${htmlEscape(title)}</title>
<style>${STYLE}
</style>
<main>
<h1 dir="auto">${htmlEscape(title)}</h1>
<div class="fields"><span>${labels.name}</span><span>${labels.date}</span><span>${labels.score}</span></div>
<ol>
${questions.map(questionItem).join('\n')}
</ol>
</main>
<section>
<h2>${labels.key}</h2>
<ol>
${questions.map((question) => keyItem(question, labels.beyond)).join('\n')}
</ol>
</section>
`;
}

function questionItem({ question, options }: Question): string {
  const items = options.map((option) => htmlEscape`<li>${option}</li>`).join('');
  return `<li dir="auto"><p>${htmlEscape(question)}</p><ol type="A">${items}</ol></li>`;
}

function keyItem(question: Question, beyondLabel: string): string {
  const { answer, explanation, quote, beyondSource } = question;
  return [
    htmlEscape`<li dir="auto"><p><b>${answer}. ${rightOption(question)}</b></p><p>${explanation}</p>`,
    explanation.includes(quote) ? '' : htmlEscape`<blockquote>${quote}</blockquote>`,
    beyondSource ? `<p><i>${beyondLabel}</i></p>` : '',
    '</li>',
  ].join('');
}
