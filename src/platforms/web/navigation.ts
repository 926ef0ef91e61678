import { clip } from '../../contract/describe.js';
import { ActionError } from '../../contract/errors.js';
import { Blocked } from './doc.js';
import { blockedNote, refusal } from './policy.js';
import type { Session } from './session.js';
import { NAVIGATION_ASKED, REACTION_MS, type Tab } from './tab.js';
import { NAVIGATION_MS } from './traffic.js';

/** The URL that an address means, as an address bar would read it. Throws if the browser may not go there. */
export function destination(session: Session, address: string, base: string): string {
  const text = address.trim();
  const isLocal = /^(localhost|[\d.]+|\[[\d:a-f]+\])(:\d+)?([/?#]|$)/i.test(text) && !text.startsWith('.');
  const hasScheme = /^[a-z][\w+.-]*:(?!\d+([/?#]|$))/i.test(text);
  const full = hasScheme || /^[/?#.]/.test(text) ? text : `${isLocal ? 'http' : 'https'}://${text}`;
  if (!URL.canParse(full, base || undefined))
    throw new ActionError(`${JSON.stringify(clip(address, 200))} is not a URL.`);
  const { href } = new URL(full, base || undefined);
  const why = refusal(href, session.allow);
  if (why) throw new ActionError(blockedNote(href, why));
  return href;
}

/** Loads a URL by GET, and returns once it is shown, has become a download or has met a dialog. */
export async function load(session: Session, shown: Tab, url: string): Promise<void> {
  const tab = shown.frozen ? await session.tabs.renew(shown) : shown;
  const failed = (cause: string): ActionError => new ActionError(`${clip(url, 200)} could not be loaded: ${cause}.`);
  session.tabs.activity.start(NAVIGATION_ASKED, REACTION_MS);
  try {
    const { errorText } = await tab.bounded(tab.session.send('Page.navigate', { url }), NAVIGATION_MS);
    if (errorText === 'net::ERR_ABORTED' && session.refused) throw new ActionError(session.refused);
    // An error status with no body is still an answer, and is told as a note.
    if (errorText && !/ERR_ABORTED|ERR_HTTP_RESPONSE_CODE/.test(errorText)) throw failed(errorText);
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    if (tab.dialog || tab.crashed || tab.page.isClosed()) return;
    await tab.session.send('Page.stopLoading');
    throw failed(`no answer in ${NAVIGATION_MS / 1000} s`);
  }
}

export async function reload(session: Session, tab: Tab): Promise<string | undefined> {
  if (tab.posted || tab.frozen) {
    const { posted } = tab;
    await load(session, tab, tab.url.replace(/#.*/s, ''));
    return posted ? 'The address was loaded again without sending its form a second time.' : undefined;
  }
  session.tabs.activity.start(NAVIGATION_ASKED, REACTION_MS);
  await tab.input(tab.session.send('Page.reload'));
  return undefined;
}

export async function travel(session: Session, tab: Tab, step: -1 | 1): Promise<undefined> {
  const { currentIndex, entries } = await tab.session.send('Page.getNavigationHistory');
  const entry = entries[currentIndex + step];
  if (!entry || (entry === entries[0] && entry.url === 'about:blank')) {
    throw new ActionError(`This tab has no page to go ${step < 0 ? 'back' : 'forward'} to.`);
  }
  session.tabs.activity.start(NAVIGATION_ASKED, REACTION_MS);
  await tab.input(tab.session.send('Page.navigateToHistoryEntry', { entryId: entry.id }));
  return undefined;
}
