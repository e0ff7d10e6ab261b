interface Sized {
  text: string;
}

export function lengthOf(items: Sized[]): number {
  return items.reduce((sum, { text }) => sum + text.length, 0);
}

/** Cuts `items` into `count` consecutive stretches of about equal length. With few items, some are empty. */
export function stretches<T extends Sized>(items: T[], count: number): T[][] {
  const total = lengthOf(items);
  const result = Array.from({ length: count }, (): T[] => []);
  let offset = 0;
  for (const item of items) {
    result[Math.floor(((offset + item.text.length / 2) / total) * count)]?.push(item);
    offset += item.text.length;
  }
  return result;
}

/** The middle of a stretch, about `chars` long. Books keep their least useful pages at either end. */
export function middleOf<T extends Sized>(stretch: T[], chars: number): T[] {
  const margin = (lengthOf(stretch) - chars) / 2;
  let offset = 0;
  return stretch.filter(({ text }) => {
    const start = offset;
    offset += text.length;
    return offset > margin && start < margin + chars;
  });
}
