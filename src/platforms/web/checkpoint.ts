import { z } from 'zod';
import { messageOf } from '../../contract/errors.js';
import { ignore } from './doc.js';
import { type Login, loginSchema, storageSchema } from './login.js';
import { destination, load } from './navigation.js';
import type { Session } from './session.js';
import { settle } from './settle.js';
import type { Tab } from './tab.js';

const READ_MS = 1000;

export const checkpointSchema = z.object({
  version: z.literal(1),
  login: loginSchema,
  tabs: z.array(z.object({ url: z.string(), active: z.boolean(), sessionStorage: storageSchema })),
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

async function readStorage(session: Session, tab: Tab): Promise<void> {
  const reads = tab.main.family().map(async (doc) => {
    const stored = await doc.call('storage');
    if (!stored) return;
    session.localStorage[stored.origin] = stored.local;
    tab.sessionStorage.set(stored.origin, stored.session);
  });
  await tab.bounded(Promise.allSettled(reads), READ_MS).catch(ignore);
}

/** The user's own cookies stay in the user's own browser. */
export async function readLogin(session: Session): Promise<Login> {
  if (session.borrowed) return { cookies: [], localStorage: {} };
  const tab = session.tabs.current;
  const [cookies] = await Promise.all([session.browserContext.cookies(), tab && readStorage(session, tab)]);
  return { cookies, localStorage: { ...session.localStorage } };
}

export async function takeCheckpoint(session: Session): Promise<Checkpoint> {
  const login = await readLogin(session);
  const { list, current } = session.tabs;
  const tabs = list.map((tab) => ({
    url: tab.url,
    active: tab === current,
    sessionStorage: Object.fromEntries(tab.sessionStorage),
  }));
  return { version: 1, login, tabs };
}

async function restoreTab(
  session: Session,
  tab: Tab,
  { url, sessionStorage }: Checkpoint['tabs'][number],
): Promise<void> {
  for (const [origin, items] of Object.entries(sessionStorage)) tab.sessionStorage.set(origin, items);
  const source = `if (sessionStorage.length === 0) for (const [key, value] of Object.entries(JSON.parse(${JSON.stringify(JSON.stringify(sessionStorage))})[origin] ?? {})) sessionStorage.setItem(key, value)`;
  const { identifier } = await tab.session.send('Page.addScriptToEvaluateOnNewDocument', {
    source,
    worldName: 'restore',
  });
  try {
    await session.begin(tab);
    await load(session, tab, destination(session, url, ''));
    await settle(session);
  } catch (error) {
    session.note(`A tab could not be restored. ${messageOf(error)}`);
  }
  tab.session.send('Page.removeScriptToEvaluateOnNewDocument', { identifier }).catch(ignore);
}

/** Opens each tab's last URL again, by GET. */
export async function restoreTabs(session: Session, { tabs }: Checkpoint): Promise<void> {
  let active: Tab | undefined;
  for (const saved of tabs) {
    const tab = await session.tabs.open();
    if (/^https?:/.test(saved.url)) await restoreTab(session, tab, saved);
    if (saved.active) active = tab;
  }
  if (active && !active.page.isClosed()) session.tabs.show(active);
}
