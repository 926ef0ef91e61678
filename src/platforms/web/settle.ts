import { afresh, type Doc, Stale, unreadable } from './doc.js';
import type { Calm } from './page/types.js';
import { MAX_FRAMES } from './reading.js';
import type { Session } from './session.js';

/** How long the work of a page's scripts is waited for. Navigations and downloads have caps of their own. */
const CAP_MS = 5000;
const TOTAL_MS = 90_000;
const MAX_ROUNDS = 8;

/** Waits in a document and then in the frames that it shows. False if the time ran out. */
async function calm(session: Session, doc: Doc, deadline: number, hasFrames: boolean): Promise<boolean> {
  const { traffic } = session;
  const wait = async (): Promise<Calm> => {
    const waited = await doc.call('calm', Math.max(0, deadline - performance.now()), [...traffic.longPolls], hasFrames);
    if (waited.downloads > 0) traffic.expectDownloads(waited.downloads);
    return waited;
  };
  const { quiet, frames } = await wait();
  if (frames.length === 0) return quiet;
  const inner = await Promise.all(
    frames
      .slice(0, MAX_FRAMES)
      .map(({ frame }) => afresh(() => calm(session, doc.child(frame), deadline, true)).catch(unreadable)),
  );
  // A frame may have handed work to its parent meanwhile.
  return quiet && !inner.includes(false) && (!(await doc.call('busy')) || (await wait()).quiet);
}

/**
 * Waits for what the last action started, in the browser and in the page, until neither has started more. True if it was
 * the page's answer that ended the wait.
 */
export async function settle(session: Session): Promise<boolean> {
  const { tabs, traffic } = session;
  const { activity } = tabs;
  const end = performance.now() + TOTAL_MS;
  let screen = '';
  let deadline = 0;
  let answered = false;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const overdue = await activity.idle(
      () => tabs.current?.dialog !== undefined || !session.connection.browser.isConnected() || performance.now() > end,
    );
    for (const note of overdue) session.note(note);
    const tab = await tabs.active();
    if (tab.dialog || overdue.length > 0) break;
    if (screen !== tabs.screenId) deadline = performance.now() + CAP_MS;
    screen = tabs.screenId;
    const { starts } = activity;
    let replaced = false;
    const quiet = await calm(session, tab.main, deadline, tab.page.frames().length > 1).catch((error: unknown) => {
      replaced = error instanceof Stale;
      return unreadable(error);
    });
    if (quiet === false) {
      traffic.learnLongPolls();
      session.note(`The page was still busy after ${CAP_MS / 1000} s, so what it shows may yet change.`);
      break;
    }
    if (replaced || starts !== activity.starts || screen !== tabs.screenId) continue;
    answered = quiet === true;
    break;
  }
  traffic.end();
  return answered;
}
