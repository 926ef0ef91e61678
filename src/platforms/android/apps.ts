import { ActionError } from '../../contract/errors.js';
import type { Phone } from './phone.js';

export const LAUNCHER = ['-a', 'android.intent.action.MAIN', '-c', 'android.intent.category.LAUNCHER'];

/** A shell cannot read an app's label. These are the common ones that are no part of their package's name. */
const PACKAGE_WORDS: Record<string, string[]> = {
  gmail: ['gm'],
  playstore: ['vending'],
  phone: ['dialer'],
  messages: ['messaging', 'mms'],
  clock: ['deskclock'],
  files: ['documentsui'],
  drive: ['docs'],
};

/** The activity that opens an app, given its package or a name that fits just one package. */
export async function launcherOf(phone: Phone, app: string): Promise<string> {
  const listing = await phone.text(['cmd', 'package', 'query-activities', '--brief', ...LAUNCHER]);
  const activities = new Map<string, string>();
  for (const [, activity = '', name = ''] of listing.matchAll(/^\s*(([\w.]+)\/[\w.$]+)\s*$/gm))
    if (!activities.has(name)) activities.set(name, activity);
  const packages = [...activities.keys()];

  const name = app
    .toLowerCase()
    .replace(/^google\s+/, '')
    .replaceAll(/\s/g, '');
  const words = [name, ...(Object.hasOwn(PACKAGE_WORDS, name) ? (PACKAGE_WORDS[name] ?? []) : [])];
  const partsOf = (one: string): string[] => one.toLowerCase().replace(/\d+$/, '').split('.');
  const [fitting = []] = [
    packages.filter((one) => one.toLowerCase() === name),
    packages.filter((one) => words.includes(partsOf(one).at(-1) ?? '')),
    packages.filter((one) => partsOf(one).includes(name)),
  ].filter((found) => found.length > 0);
  const activity = fitting.length === 1 ? activities.get(fitting[0] ?? '') : undefined;
  if (activity) return activity;
  const [problem, choices] = fitting.length > 1 ? ['Several apps fit', fitting] : ['No app fits', packages];
  throw new ActionError(`${problem} ${JSON.stringify(app)}. Give one of these packages: ${choices.join(', ')}.`);
}
