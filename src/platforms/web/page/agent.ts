// Runs in an isolated world of each frame, which the page's scripts can neither see nor alter.
import { aim, at, focused, reveal, through } from './aim.js';
import { ask } from './ask.js';
import { begin, calm, nextFrame } from './calm.js';
import { elementOf, frames } from './dom.js';
import {
  checkPicker,
  choices,
  choose,
  enter,
  guardFocus,
  keepClosed,
  openChooser,
  optionFor,
  setPicker,
} from './fields.js';
import { count, find } from './find.js';
import { mainScrollPoint, scrollArea } from './scrolling.js';
import { concealCopies } from './secrets.js';
import { readText } from './text.js';
import { tree } from './tree.js';
import { type FrameItem, Refusal, type StoredItems } from './types.js';

let lastStored = '';

/** The frame's web storage, if it has changed since the last call. */
function storage(): StoredItems | undefined {
  if (!/^https?:/.test(origin)) return undefined;
  const itemsOf = (area: Storage): Record<string, string> =>
    Object.fromEntries(
      Array.from({ length: area.length }, (_, index) => area.key(index) ?? '').map((key) => [
        key,
        area.getItem(key) ?? '',
      ]),
    );
  const items = { origin, local: itemsOf(localStorage), session: itemsOf(sessionStorage) };
  const json = JSON.stringify(items);
  if (json === lastStored) return undefined;
  lastStored = json;
  return items;
}

function text(limit: number): (string | FrameItem)[] {
  return document.documentElement ? readText(document.documentElement, limit) : [];
}

/** Downloads the document if it is a PDF that a script made, which no response header can turn into a download. */
function savePdf(): boolean {
  if (document.contentType !== 'application/pdf') return false;
  Object.assign(document.createElement('a'), { href: location.href, download: 'document.pdf' }).click();
  return true;
}

const methods = {
  aim,
  at,
  begin,
  busy: (): boolean => ask('busy'),
  calm,
  checkPicker,
  choices,
  choose,
  concealCopies,
  count,
  enter,
  find,
  focused,
  guardFocus,
  historyEntry: (): string => navigation.currentEntry?.key ?? String(history.length),
  keepClosed,
  mainScrollPoint,
  nextFrame,
  openChooser,
  origin: (): string => origin,
  optionFor,
  frames,
  reveal,
  savePdf,
  scrollArea,
  setPicker,
  storage,
  text,
  through,
  title: (): string => document.title,
  tree,
};
export type Methods = typeof methods;

/** Answers in one JSON string, which crosses the protocol much faster than objects do. */
export async function call(method: keyof Methods, args: unknown[]): Promise<string> {
  try {
    return JSON.stringify({ value: await Reflect.apply(methods[method], undefined, args) });
  } catch (error) {
    if (error instanceof Refusal) return JSON.stringify({ refusal: error.message });
    throw error;
  }
}

export { elementOf };
