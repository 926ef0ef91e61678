import type { ModelCall, Step } from '../../contract/step.js';

/** The parts of a step's time, in the order in which they happen. */
export const PHASES = ['observe', 'predict', 'act', 'settle'] as const;

export const PURPOSES: Record<ModelCall['purpose'], string> = {
  turn: 'turn',
  grounding: 'grounding',
  'second-look': 'second look',
  output: 'output',
  answer: 'answer',
};

export function timeOf({ timing }: Step): number {
  return PHASES.reduce((sum, phase) => sum + timing[phase], 0);
}

/** The first outcome that a person should know of. A skipped action is routine. */
export function troubleOf({ actions }: Step): string | undefined {
  return actions.find(({ outcome }) => outcome !== 'ok' && outcome !== 'skipped')?.outcome;
}

/** What was out of the ordinary in a step, in a word or two each. */
export function flagsOf(step: Step, before: Step | undefined): string[] {
  const { calls, notes, model, engine } = step;
  const hasSwitched = before && before.model !== model && ![engine, before.engine].includes('plan');
  const flags = [
    hasSwitched && (model ? 'fallback' : 'recipe'),
    calls.some(({ attempts }) => attempts > 1) && 'retried',
    calls.some(({ problem }) => problem) && 'asked again',
    notes.length > 0 && 'note',
    ...calls.map(({ purpose }) => purpose !== 'turn' && PURPOSES[purpose]),
  ];
  return [...new Set(flags.filter((flag) => typeof flag === 'string'))];
}
