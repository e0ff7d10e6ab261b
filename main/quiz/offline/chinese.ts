import { Jieba, type TaggedWord, TfIdf } from '@node-rs/jieba';
import { dict, idf } from '@node-rs/jieba/dict.js';
import { GAP } from '../quiz.ts';
import { sentencesOf } from '../words.ts';
import {
  clarityOf,
  isInBrackets,
  isProse,
  type Language,
  linked,
  type Mention,
  type Term,
  withoutCitations,
  yearTerm,
} from './language.ts';

const jieba = Jieba.withDict(dict);
const keywords = TfIdf.withDict(idf);

const MIN_CHARS = 12;
const IDEAL_MIN_CHARS = 22;
const IDEAL_MAX_CHARS = 60;
const MAX_CHARS = 110;
const MAX_TERM_CHARS = 8;
/** The range of jieba's inverse document frequencies, from everyday words to rare ones. */
const EVERYDAY_IDF = 4.5;
const RARE_IDF = 10;

const NOUN = /^(n|nr|nrt|nrfg|ns|nt|nz|ng|vn|l|j)$/;
const CHINESE_NAME =
  /^[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾萧田董潘袁蔡蒋余杜叶程苏魏吕丁任卢姚沈钟姜崔谭陆范汪廖贾夏韦邹孟熊秦邱江尹薛阎段雷侯史陶黎贺顾毛郝龚邵钱严武戴莫孔汤班项霍岳鲁屈張劉陳楊黃趙吳孫馬鄭].{1,2}$|^(司马|欧阳|诸葛)/;
/** The characters that spell foreign names, which jieba often cuts in pieces. */
const TRANSLITERATION =
  /[阿埃艾爱安奥巴贝彼比伯布茨达戴丹道德迪蒂顿多尔恩菲费芬夫弗福格哈海赫胡霍基吉杰卡凯康科克库拉莱兰劳雷里利列林卢鲁伦罗洛马迈曼梅门蒙米摩莫姆穆纳内尼诺欧帕佩皮普奇乔切萨塞森什施斯索塔泰特提托瓦威韦维文沃乌西希谢逊亚耶伊因尤泽兹·牛坦哥白]/g;
const THING_ENDING = /[体素质酸酶膜器率法论学性力量线层网式期石岩糖胞布数术诗词]$|[电原分离粒因种]子$/;
/** Verbs that end a term, as in 监督学习. */
const NOMINAL_VERB = /^(学习|运动|反应|循环|辐射|作用|选择|传播|感应|分布|回归|分类)$/;
const NEVER_IN_A_TERM =
  /([内中上下之]|之间)$|^重新|^(产生|证明|对应|面向|预先|自动|时|人|无法|大量|大|小|新|好|多|高|主要|重要|不同|所有)$/;
const EMPTY_NOUN =
  /^(方向|问题|方面|情况|时候|方式|方法|过程|部分|例子|东西|事情|结果|原因|目的|作用|特点|内容|基础|条件|程度|形式|类型|种类|意义|时间|时期|地方|地区|人们|大量|整体|总体|关系|影响|名称|名字|代表|可能性|一般来说)$/;
const CONNECTIVE =
  /^(然而|但是|因此|所以|此外|另外|同时|于是|不过|而且|例如|比如|总之|首先|其次|最后|相反|事实上|换句话说|也就是说|而|但)[，,]?/;
const FAULTS: [RegExp, number][] = [
  [/[^。]$|^[^\p{L}\d《“「]/u, 0],
  [/[图圖表]\s?\d|本[章节節书書文]|如下|下[图圖表]|上[图圖表]|出版社|^请|:\w+:/, 0],
  [/^([^，]{0,10}，)?([这這那它他她其该該此]|前者|后者|後者|另一)/, 0.35],
  [/[这這该該此]|上述|上面|下面/, 0.75],
  [/[我你]|假设|假如/, 0.45],
  [/[；：]/, 0.8],
  [/（[^）]*（/, 0.3],
];
const POINTING = /^([这這它他她其该該此])/;
const CALLED = '称为|称作|称之为|叫做|叫作|稱為|名为|[史简俗]称';
const NAMING = new RegExp(`(${CALLED}|即)[“「]?$`);
const NAMED = new RegExp(
  `(?<=(${CALLED})[“「]?)(?![为作之])[^\\P{sc=Han}的和或]{2,${MAX_TERM_CHARS}}(?=[，。（”」])`,
  'gu',
);
const NAMING_THE_LAST = new RegExp(`^[这這][^，]{0,8}(${CALLED})[^，]{2,12}。$`);
const DEFINING = /^[”」]?(（[^）]*）)?，?(就?是|指)/;
const EXAMPLES = /(例如|比如|诸如|包括|，如)[^，。]{0,20}$/;
const YEAR = /^\d{3,4}$/;
const MEASURE = /^[个個种種条條座次名位米吨倍天岁万萬亿億%％]|^(公里|千米|公斤)/;

interface Span extends TaggedWord {
  start: number;
  /** The tags and words that a compound was made of. */
  parts: TaggedWord[];
}

export const chinese: Language = {
  read(paragraphs, stressed, inClauses) {
    const tagged = paragraphs.map((paragraph) =>
      sentencesOf(paragraph).flatMap((sentence) => {
        const quote = sentence.trim();
        const whole = withoutCitations(quote);
        return (inClauses ? whole.split('；') : [whole]).map((clause, index, { length }) => {
          const text = clause.replace(CONNECTIVE, '') + (index < length - 1 ? '。' : '');
          return { quote, text, words: tagWords(text) };
        });
      }),
    );
    const named = new Set(tagged.flat().flatMap(({ text }) => text.match(NAMED) ?? []));
    const compounds = compoundsOf(tagged.flat().map(({ words }) => words))
      .union(stressed)
      .union(named);
    return tagged.map((sentences) =>
      linked(
        sentences.map(({ quote, text, words }) => ({
          quote,
          text,
          words: new Set(
            words.filter(({ word, tag }) => word.length > 1 && /^[nvalje]/.test(tag)).map(({ word }) => word),
          ),
          mentions: mentionsOf(text, spansOf(words, compounds)),
          clarity:
            isProse(text) && words.some(({ tag }) => /^[vp]/.test(tag))
              ? clarityOf(text, FAULTS) * brevity(text)
              : 0,
        })),
        POINTING,
        NAMING_THE_LAST,
      ),
    );
  },
  alias: /^[”」]?([（(]|[，（(]?([又也亦简簡俗]|被)?(称|稱|叫|名)[为為作做]?|，?即|或|就?是)[“「]?$/,
  listSeparator: /^(、|和|与|與|及|以及|或者?)$/,
  // The English for the answer, in brackets after it, would give it away.
  gapped: (before, after) => `${before}${GAP}${after.replace(/^([”」]?)[（(][A-Za-z][^（()）]*[)）]/, '$1')}`,
  explain: (sentence, section) => `${section ? `“${section}”一节` : '原文'}写道：“${sentence}”`,
};

/** jieba's words, with foreign names made whole and verbs that it took for nouns put right. */
function tagWords(text: string): TaggedWord[] {
  const words: TaggedWord[] = [];
  jieba.tag(text, true).forEach(({ word, tag }, index, all) => {
    const [last, next] = [words.at(-1), all[index + 1]?.word ?? ''];
    if (
      last &&
      [last.tag, tag].some((each) => each.startsWith('nr')) &&
      foreignShare(last.word + word) === 1
    ) {
      words[words.length - 1] = { word: last.word + word, tag: 'nr' };
    } else {
      const isVerb = (tag === 'vn' && /^[了着到在]$/.test(next)) || (tag === 'n' && next === '了');
      words.push({ word, tag: isVerb ? 'v' : tag });
    }
  });
  return words;
}

function foreignShare(word: string): number {
  return (word.match(TRANSLITERATION)?.length ?? 0) / word.length;
}

function brevity({ length }: string): number {
  return length < MIN_CHARS || length > MAX_CHARS
    ? 0
    : Math.min(1, IDEAL_MAX_CHARS / length, length / IDEAL_MIN_CHARS);
}

function textOf(words: TaggedWord[]): string {
  return words.map(({ word }) => word).join('');
}

/** The dictionary lacks most technical terms. A run of words is one if it recurs, or if the text defines it. */
function compoundsOf(sentences: TaggedWord[][]): Set<string> {
  const evidence = new Map<string, number>();
  for (const words of sentences) {
    words.forEach((_, start) => {
      for (const length of [2, 3]) {
        const run = words.slice(start, start + length);
        const text = textOf(run);
        if (run.length < length || text.length > MAX_TERM_CHARS || !couldBeCompound(run)) continue;
        const before = textOf(words.slice(Math.max(0, start - 3), start));
        const after = textOf(words.slice(start + length, start + length + 2));
        const isNamed =
          (NAMING.test(before) && /^[，。（”]/.test(after)) || (start === 0 && /^是(指|一)/.test(after));
        evidence.set(text, (evidence.get(text) ?? 0) + (isNamed || isPlainCompound(run) ? 2 : 1));
      }
    });
  }
  return new Set([...evidence].filter(([, weight]) => weight >= 2).map(([text]) => text));
}

function isPlainCompound(run: TaggedWord[]): boolean {
  return run.length === 2 && run.every(({ word, tag }) => /^n[zg]?$/.test(tag) && !EMPTY_NOUN.test(word));
}

function couldBeCompound(run: TaggedWord[]): boolean {
  const isPart = ({ word, tag }: TaggedWord, index: number): boolean => {
    if (NEVER_IN_A_TERM.test(word)) return false;
    if (NOUN.test(tag)) return true;
    return index < run.length - 1 ? /^(a|b)$/.test(tag) : NOMINAL_VERB.test(word);
  };
  return run.every(isPart);
}

function spansOf(words: TaggedWord[], compounds: Set<string>): Span[] {
  const spans: Span[] = [];
  for (let index = 0, start = 0; index < words.length;) {
    const length = [4, 3, 2].find((size) => compounds.has(textOf(words.slice(index, index + size)))) ?? 1;
    const parts = words.slice(index, index + length);
    const lastTag = parts.at(-1)?.tag ?? 'x';
    const word = textOf(parts);
    spans.push({ word, tag: compounds.has(word) && !/^n[rs]/.test(lastTag) ? 'nz' : lastTag, start, parts });
    index += length;
    start += word.length;
  }
  return spans;
}

function mentionsOf(sentence: string, spans: Span[]): Mention[] {
  return spans.flatMap((span, index) => {
    const end = span.start + span.word.length;
    const [before, after] = [sentence.slice(0, span.start), sentence.slice(end)];
    const term = termOf(span, before, after);
    if (!term) return [];
    // A person's name often follows a title, but other nouns side by side are pieces of one term.
    const isFragment =
      NOUN.test(span.tag) &&
      ([term.kind === 'name person' ? undefined : spans[index - 1], spans[index + 1]].some((other) =>
        NOUN.test(other?.tag ?? ''),
      ) ||
        /([·•《]|\w ?)$/.test(before) ||
        /^[·•集]/.test(after));
    const isDefined = NAMING.test(before) || (before === '' && DEFINING.test(after));
    const isIncidental = isInBrackets(before) || EXAMPLES.test(before) || isFragment;
    return [{ term, start: span.start, end, frame: '', isDefined, isIncidental }];
  });
}

function termOf({ word, tag, parts }: Span, before: string, after: string): Term | undefined {
  const term = { key: word, text: word };
  if (YEAR.test(word) && after.startsWith('年')) return yearTerm(word, before.endsWith('前'));
  if (/^\d[\d.]*$/.test(word) && MEASURE.test(after) && !/[\d,.]$/.test(before)) {
    return { ...term, kind: 'digits', rarity: 0.3, traits: [`unit ${after[0]}`, `length ${word.length}`] };
  }
  if (/^[A-Z][A-Z\d]+$/.test(word)) return { ...term, kind: 'acronym', rarity: 0.8, traits: ['acronym'] };
  if (
    !NOUN.test(tag) ||
    !/^\p{sc=Han}{2,}$/u.test(word) ||
    EMPTY_NOUN.test(word) ||
    NEVER_IN_A_TERM.test(word) ||
    (tag === 'l' && !NOMINAL_VERB.test(word.slice(-2)))
  )
    return undefined;
  return {
    ...term,
    kind: kindOf(word, tag),
    rarity: parts.length > 1 ? 0.75 : rarityOf(word),
    traits: [
      `tag ${tag}`,
      `length ${word.length}`,
      `ending ${word.slice(-1)}`,
      `ending ${word.slice(-2)}`,
      ...[...word].map((char) => `char ${char}`),
    ],
  };
}

/** jieba tags many unknown nouns as names, but a name does not end like a thing. */
function kindOf(word: string, tag: string): string {
  if (THING_ENDING.test(word)) return 'noun';
  if (/^.[朝代]$/.test(word)) return 'name dynasty';
  if (tag.startsWith('nr') && (CHINESE_NAME.test(word) || foreignShare(word) > 0.5)) return 'name person';
  return tag === 'ns' ? 'name place' : 'noun';
}

function rarityOf(word: string): number {
  const weight = keywords.extractKeywords(jieba, word, 1)[0]?.weight ?? EVERYDAY_IDF;
  return Math.max(0, Math.min(1, (weight - EVERYDAY_IDF) / (RARE_IDF - EVERYDAY_IDF)));
}
