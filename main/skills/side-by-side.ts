import PQueue from 'p-queue';

const FILES_AT_ONCE = 16;

/** Works on several files at once. After a failure it starts no more, and throws once those under way have ended. */
export async function sideBySide<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const queue = new PQueue({ concurrency: FILES_AT_ONCE });
  try {
    return await queue.addAll(items.map((item) => () => work(item)));
  } finally {
    queue.clear();
    await queue.onIdle();
  }
}
