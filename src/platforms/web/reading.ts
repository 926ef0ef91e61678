import type { Box } from '../../contract/geometry.js';
import type { Capture, Element } from '../../contract/observation.js';
import { MAX_TEXT } from '../read-part.js';
import { afresh, type Doc, unreadable } from './doc.js';
import type { FrameItem, Item } from './page/types.js';
import { inside, type Placement, type Refs, TOP, toLocal } from './refs.js';

export const MAX_FRAMES = 30;
const MAX_ELEMENTS = 1500;

/** Reads the frames among a document's entries in parallel. One that does not answer is left out. */
async function throughFrames<Entry extends object | string, Out>(
  doc: Doc,
  entries: (Entry | FrameItem)[],
  plain: (entry: Entry) => Out,
  enter: (child: Doc, frame: FrameItem) => Promise<Out[]>,
  missed?: () => void,
): Promise<Out[]> {
  const isFrame = (entry: Entry | FrameItem): entry is FrameItem => typeof entry === 'object' && 'frame' in entry;
  let frames = 0;
  const parts = entries.map(async (entry) => {
    if (!isFrame(entry)) return [plain(entry)];
    const inner =
      ++frames > MAX_FRAMES ? undefined : await afresh(() => enter(doc.child(entry.frame), entry)).catch(unreadable);
    if (!inner) missed?.();
    return inner ?? [];
  });
  return (await Promise.all(parts)).flat();
}

function overlap(a: Box, b: Box): Box {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  return {
    x,
    y,
    width: Math.min(a.x + a.width, b.x + b.width) - x,
    height: Math.min(a.y + a.height, b.y + b.height) - y,
  };
}

export async function readTree(
  main: Doc,
  refs: Refs,
  screen: Box,
): Promise<Pick<Capture, 'elements' | 'beyond' | 'cut'>> {
  const result: Pick<Capture, 'beyond' | 'cut'> = {};
  const tooMany = 'There is more on the screen than can be listed. Scroll or read for the rest.';
  let docs = 0;
  const read = async (doc: Doc, area: Box, at: Placement, covered: boolean): Promise<Element[]> => {
    const lines = docs++ * 100_000;
    const { items, beyond, cut } = await doc.call('tree', area);
    if (doc === main) result.beyond = beyond;
    if (cut) result.cut = tooMany;
    return throughFrames<Item, Element>(
      doc,
      items,
      (item) => {
        if (item.line) item.line += lines;
        if (covered && item.id && !item.states?.includes('covered')) item.states = [...(item.states ?? []), 'covered'];
        return refs.element(doc, item, at);
      },
      (child, frame) => {
        const { width, height, ...corner } = overlap(area, frame.box);
        const local = {
          ...toLocal(corner, inside(frame, TOP)),
          width: width / frame.scale,
          height: height / frame.scale,
        };
        return read(child, local, inside(frame, at), covered || Boolean(frame.covered));
      },
      () => {
        result.cut ??= 'A frame could not be read, and is left out.';
      },
    );
  };
  const elements = await read(main, screen, TOP, false);
  if (elements.length > MAX_ELEMENTS) result.cut = tooMany;
  return { ...result, elements: elements.slice(0, MAX_ELEMENTS) };
}

export async function findAll(doc: Doc, refs: Refs, role: string, name?: string, at = TOP): Promise<Element[]> {
  return throughFrames<Item, Element>(
    doc,
    await doc.call('find', role, name),
    (item) => refs.element(doc, item, at),
    (child, frame) => findAll(child, refs, role, name, inside(frame, at)),
  );
}

/** How many elements `findAll` would give, unless that takes long to tell. */
export async function countAll(doc: Doc, role: string, name: string): Promise<number | undefined> {
  const counted = await doc.call('count', role, name);
  if (!counted) return undefined;
  const inner = await throughFrames<never, number>(doc, counted.frames, Number, async (child) => [
    (await countAll(child, role, name)) ?? Number.NaN,
  ]);
  const total = inner.reduce((sum, count) => sum + count, counted.here);
  return Number.isNaN(total) ? undefined : total;
}

export async function readText(doc: Doc): Promise<string> {
  const parts = await throughFrames<string, string>(doc, await doc.call('text', MAX_TEXT), String, async (child) => [
    await readText(child),
  ]);
  return parts.filter(Boolean).join('\n').slice(0, MAX_TEXT);
}
