import * as fc from 'fast-check';

/** `SKEP_TEST_FUZZ=100` tries a hundred times as many inputs. */
export const FUZZ = Number(process.env.SKEP_TEST_FUZZ ?? 1);

const ODD_CHARACTERS = [...'\0\t\n\r "\'\\\u00a0\u2028\ufeff蜂😀', '\ud83d'];

/** One of `samples` after a few edits, each of which cuts a stretch and puts a word or another stretch in its place. */
export function mangled(samples: string[], words: string[] = []) {
  const place = fc.noBias(fc.nat(100_000));
  const stretch = fc.tuple(place, fc.nat(40));
  const edit = fc.tuple(
    place,
    fc.nat(12),
    fc.oneof(fc.constantFrom('', ...words, ...ODD_CHARACTERS), stretch),
  );
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 6 })).map(([sample, edits]) =>
    edits.reduce((text, [at, cut, put]) => {
      const start = at % (text.length + 1);
      const added = typeof put === 'string' ? put : sample.slice(put[0] % sample.length).slice(0, put[1]);
      return text.slice(0, start) + added + text.slice(start + cut);
    }, sample),
  );
}

/** One of `samples` with a few words repeated to `size` characters, which a parser with a quadratic step never gets through. */
export function swollen(samples: string[], words: string[], size: number) {
  const unit = fc.array(fc.constantFrom(...words, ' ', '\n', 'a'), { minLength: 1, maxLength: 2 });
  return fc
    .record({ sample: fc.constantFrom(...samples), at: fc.noBias(fc.nat(100_000)), unit })
    .map((choice) => ({
      // A failure prints this, and not the whole text.
      ...choice,
      text() {
        const [start, repeated] = [choice.at % (choice.sample.length + 1), choice.unit.join('')];
        const filler = repeated.repeat(size / Buffer.byteLength(repeated));
        return choice.sample.slice(0, start) + filler + choice.sample.slice(start);
      },
    }));
}

/** The same JSON with one value somewhere inside it replaced. */
export function withValueReplaced(samples: object[], values: fc.Arbitrary<unknown>) {
  return fc.tuple(fc.constantFrom(...samples), fc.noBias(fc.nat(1000)), values).map(([sample, at, value]) => {
    let count = 0;
    JSON.stringify(sample, (_, field) => (count++, field));
    let index = 0;
    return JSON.stringify(sample, (_, field) => (index++ === at % count ? value : field));
  });
}
