import type { Image } from '../../contract/blob.js';
import { messageOf } from '../../contract/errors.js';
import { contains } from '../../contract/geometry.js';
import type { Capture, Element, Needs } from '../../contract/observation.js';
import { MAX_TEXT } from '../read-part.js';
import { secretCovers } from './covering.js';
import { afresh, type Doc, ignore, Stale, unreadable } from './doc.js';
import { drawOver, JPEG_QUALITY } from './drawing.js';
import type { Dropdown } from './dropdown.js';
import { readText, readTree } from './reading.js';
import { TOP } from './refs.js';
import type { Session } from './session.js';
import type { Tab } from './tab.js';

const SCREENSHOT_MS = 10_000;
const MAX_LOOKS = 4;

async function screenshot(session: Session, tab: Tab, format: 'jpeg' | 'png' = 'jpeg'): Promise<Image> {
  const { size, options } = session;
  const sent = tab.session.send('Page.captureScreenshot', {
    format,
    quality: JPEG_QUALITY,
    optimizeForSpeed: true,
  });
  // The browser refuses while one document replaces another.
  const { data } = await tab.bounded(
    sent.catch(() => Promise.reject(new Stale())),
    tab.frozen ? 300 : SCREENSHOT_MS,
  );
  const [width, height] = [Math.round(size.width * options.pixelRatio), Math.round(size.height * options.pixelRatio)];
  return { bytes: Buffer.from(data, 'base64'), format, width, height };
}

/** A frame is told only of the secrets that were typed into its own origin. */
async function concealCopies(session: Session, doc: Doc): Promise<void> {
  const [origin, frames] = await Promise.all([doc.call('origin'), doc.call('frames')]);
  const typed = session.secrets.get(origin);
  await Promise.all([
    typed && doc.call('concealCopies', [...typed]),
    ...frames.map(({ frame }) => afresh(() => concealCopies(session, doc.child(frame))).catch(unreadable)),
  ]);
}

/** Lists an open list's rows after its select, and marks what they hide. */
function withRows(session: Session, dropdown: Dropdown, elements: Element[]): Element[] {
  const rows = dropdown.rows();
  const options = rows.map(({ id, name, box, selected, disabled }) => {
    const states = [...(selected ? ['selected'] : []), ...(disabled ? ['disabled'] : [])];
    return session.refs.element(dropdown.doc, { id, role: 'option', name, box, states }, TOP);
  });
  return elements.flatMap((element) => {
    const marked = (state: string): Element => ({ ...element, states: [...(element.states ?? []), state] });
    if (element.ref && element.ref === dropdown.doc.refs.get(dropdown.id)) return [marked('expanded'), ...options];
    return element.ref && rows.some(({ box }) => contains(box, element.box)) ? marked('covered') : element;
  });
}

async function look(session: Session, tab: Tab, needs: Needs): Promise<Partial<Capture>> {
  const { size, refs, options } = session;
  const { main } = tab;
  if (session.secrets.size > 0) await concealCopies(session, main);
  await tab.dropdown?.refresh().catch(() => {
    tab.dropdown = undefined;
  });
  const mask = needs.screenshot ? session.context.secretMask?.() : undefined;
  const [taken, title, tree, text] = await Promise.all([
    needs.screenshot ? screenshot(session, tab) : undefined,
    main.call('title'),
    needs.tree || mask ? readTree(main, refs, { x: 0, y: 0, ...size }) : undefined,
    needs.text ? readText(main) : undefined,
  ]);
  tab.title = title.slice(0, 300);
  const covers = mask && secretCovers(tree?.elements ?? [], mask);
  // A JPEG keeps traces of covered text in the pixels around it.
  const picture = covers
    ? await drawOver(await screenshot(session, tab, 'png'), size, options.pixelRatio, covers)
    : taken;
  tab.picture = picture ?? tab.picture;
  const capture: Partial<Capture> = { ...(needs.tree && tree), text, screenshot: picture };
  if (text?.length === MAX_TEXT) capture.cut ??= `The page's text is cut at ${MAX_TEXT} characters.`;
  if (tab.dropdown) {
    capture.elements &&= withRows(session, tab.dropdown, capture.elements);
    capture.screenshot &&= await drawOver(
      picture,
      size,
      options.pixelRatio,
      tab.dropdown.shapes((name) => session.mask(name)),
    );
  }
  return capture;
}

/** What can be shown of a page that cannot be read: its last picture, under its dialog if it has one. */
async function standIn(
  { size, refs, options }: Session,
  tab: Tab,
  needs: Needs,
  why: string,
): Promise<Partial<Capture>> {
  const { dialog } = tab;
  const parts = dialog
    ?.elements(size, refs)
    .map(
      ({ ref, box, context = '' }): Element =>
        context === 'Answer'
          ? { ref, box, role: 'textbox', name: context, value: dialog.text }
          : { ref, box, role: 'button', name: context },
    );
  return {
    dialog: dialog && { kind: dialog.native.type(), message: dialog.message },
    cut: dialog ? 'The page cannot be read until the dialog is answered.' : `${why} The picture may be out of date.`,
    elements: needs.tree ? (parts ?? []) : undefined,
    text: needs.text ? (dialog?.message ?? '') : undefined,
    screenshot: needs.screenshot
      ? await drawOver(tab.picture, size, options.pixelRatio, dialog?.shapes(size) ?? '')
      : undefined,
  };
}

export async function observe(session: Session, needs: Needs, looks = 1): Promise<Capture> {
  const { tabs, size } = session;
  const tab = await tabs.active();
  const screen = tabs.screenId;
  const others = tabs.list
    .filter((other) => other !== tab)
    .map(async (other) => {
      const target = await other.session.send('Target.getTargetInfo').catch(ignore);
      other.title = target?.targetInfo.title.slice(0, 300) ?? other.title;
    });
  const seen = await afresh(() => look(session, tab, needs)).catch((error: unknown) => {
    unreadable(error);
    return standIn(session, tab, needs, error instanceof Stale ? 'The page keeps changing.' : messageOf(error));
  });
  await Promise.all(others);
  // The picture and the tree must be of one screen.
  if (screen !== tabs.screenId && looks < MAX_LOOKS) return observe(session, needs, looks + 1);
  const list = tabs.list.map((other) => ({ url: other.url, title: other.title, active: other === tab }));
  return { ...seen, size, url: tab.url, title: tab.title, tabs: list };
}
