import { readFile, stat } from 'node:fs/promises';
import { ActionError } from '../../contract/errors.js';
import type { Of } from '../common.js';
import type { PreparedAction } from '../device.js';
import { aimAt, report } from './aiming.js';
import { ignore } from './doc.js';
import { click } from './pointer.js';
import { findAll } from './reading.js';
import type { Session } from './session.js';
import { settle } from './settle.js';
import type { Tab } from './tab.js';

const CHOOSER_MS = 5000;
const MAX_UPLOAD_MB = 49;
const OPTION_ROLES = ['option', 'menuitem', 'menuitemradio', 'generic'];

export async function prepareSelect(session: Session, tab: Tab, action: Of<'select'>): Promise<PreparedAction> {
  const aim = await aimAt(session, tab, action.target, 'value');
  const { doc, hit } = aim;
  const option = hit && (await doc.call('optionFor', hit.id, action.option));
  if (
    !option &&
    !['combobox', 'listbox', 'generic', 'textbox'].includes(hit?.item?.role ?? '') &&
    !hit?.item?.states?.some((state) => /expanded|collapsed/.test(state))
  ) {
    throw new ActionError('That is not a list to select from. Click it, then click the option.');
  }
  const perform = async (): Promise<undefined> => {
    tab.dropdown = undefined;
    if (option) {
      await tab.input(doc.call('choose', option));
      return;
    }
    if (!hit?.item?.states?.includes('expanded')) {
      await click(tab, aim);
      await settle(session);
    }
    for (const role of OPTION_ROLES) {
      const found = await findAll(tab.main, session.refs, role, action.option);
      const ref = found.length === 1 ? found[0]?.ref : undefined;
      if (!ref) continue;
      await session.begin(tab);
      await click(tab, await aimAt(session, tab, { ref }, 'pointer'));
      return;
    }
    throw new ActionError(
      `The list was opened, but shows no one option ${JSON.stringify(action.option)}. Click the one that you want.`,
    );
  };
  return { ...(await report(session, tab, aim)), perform };
}

export async function prepareUpload(session: Session, tab: Tab, action: Of<'upload'>): Promise<PreparedAction> {
  const { uploads } = session.context;
  const files = action.files.map((wanted) => {
    const file = uploads.find(({ name }) => name === wanted);
    if (file) return file;
    const names = uploads.map(({ name }) => JSON.stringify(name)).join(', ');
    throw new ActionError(
      `${JSON.stringify(wanted)} is not one of this job's files. ${names ? `They are ${names}.` : 'It has none.'}`,
    );
  });
  const sizes = await Promise.all(files.map(async ({ path }) => (await stat(path)).size));
  if (sizes.reduce((sum, size) => sum + size) > MAX_UPLOAD_MB * 2 ** 20)
    throw new ActionError(`One upload can carry at most ${MAX_UPLOAD_MB} MB.`);
  if (!action.target && !tab.chooser)
    throw new ActionError('No file chooser is open. Give the file field or its button as the target.');
  const aim = action.target && (await aimAt(session, tab, action.target, 'value'));
  const perform = async (): Promise<undefined> => {
    let { chooser } = tab;
    if (aim) {
      tab.uploading = true;
      const opened = tab.page
        .waitForEvent('filechooser', { timeout: CHOOSER_MS })
        .catch(ignore)
        .finally(() => {
          tab.uploading = false;
        });
      await (aim.hit?.kind === 'file' ? aim.doc.call('openChooser', aim.hit.id) : click(tab, aim));
      chooser = await opened;
    }
    tab.chooser = undefined;
    if (!chooser) throw new ActionError('That opened no file chooser. Aim at the file field or its button.');
    if (files.length > 1 && !chooser.isMultiple()) throw new ActionError('That field takes one file at a time.');
    // Playwright derives an empty type from the name.
    const payloads = files.map(async ({ name, path }) => ({ name, mimeType: '', buffer: await readFile(path) }));
    await tab.input(chooser.setFiles(await Promise.all(payloads)));
  };
  return { ...(aim && (await report(session, tab, aim))), perform };
}
