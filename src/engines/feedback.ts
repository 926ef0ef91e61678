import { describePerformed } from '../contract/describe.js';
import type { Observation } from '../contract/observation.js';
import type { LogEntry, Turn } from './engine.js';
import { fence } from './untrusted.js';

/** Long enough for one part of a page's text. */
const FULL_DETAIL = 12_000;

/** What a screenshot does not show: the address, other tabs, an open dialog. */
export function screenFacts({ url, title, tabs = [], dialog, cut }: Observation): string[] {
  const tabLines = tabs.map(
    (tab, index) => `Tab ${index + 1}${tab.active ? ' (current)' : ''}: ${JSON.stringify(tab.title)} ${tab.url}`,
  );
  return [
    url && `URL: ${url}`,
    title && `Title: ${title}`,
    ...(tabs.length > 1 ? tabLines : []),
    dialog && `A ${dialog.kind} dialog is open and must be answered first: ${JSON.stringify(dialog.message)}`,
    cut && `This view is incomplete: ${cut}`,
  ].filter((line): line is string => Boolean(line));
}

/** What happened since the model's last reply. Empty if there is nothing to tell. */
export function feedback({ results, notes, problem }: Pick<Turn, 'results' | 'notes' | 'problem'>): string {
  const answers = results.flatMap(({ type, outcome, detail }) =>
    type === 'ask' && outcome === 'ok' ? [`The user answers: ${detail}`] : [],
  );
  return [
    ...answers,
    results.length > 0 &&
      `Results of your last actions:\n${fence(results.map((action) => describePerformed(action, FULL_DETAIL)).join('\n'))}`,
    notes.length > 0 && `Since then:\n${fence(notes.join('\n'))}`,
    problem && `Your last reply could not be used, and nothing was done: ${problem}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function stepsTaken(log: LogEntry[]): string {
  const lines = log.map(({ index, summary, results }) => [`Step ${index}: ${summary}`, ...results].join('\n  '));
  return lines.length > 0 ? fence(lines.join('\n')) : '';
}

/** The run so far, for a model that has no transcript of it. */
export function recap(log: LogEntry[]): string {
  return log.length > 0 ? `Earlier steps:\n${stepsTaken(log)}` : '';
}
