/** Enough reads at once to hide the round trips to S3. */
const AT_ONCE = 64;

/** Works on some items at once and gives the results in order, so that memory does not grow with their number. */
export async function* inOrder<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
  atOnce = AT_ONCE,
): AsyncGenerator<Result> {
  const begun: Promise<Result>[] = [];
  for (const item of items) {
    const result = work(item);
    // A failure is thrown when its turn comes.
    result.catch(() => undefined);
    if (begun.push(result) === atOnce) yield* begun.splice(0, 1);
  }
  yield* begun;
}

export async function mapInOrder<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for await (const result of inOrder(items, work)) results.push(result);
  return results;
}

/** The whole numbers from `first` to `last`. */
export function* range(first: number, last: number): Generator<number> {
  for (let number = first; number <= last; number++) yield number;
}
