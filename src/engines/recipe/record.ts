import { type Action, actionSchema, type PerformedAction, type Target } from '../../contract/action.js';
import { clip, describeAction } from '../../contract/describe.js';
import { UsageError } from '../../contract/errors.js';
import { fillInputs, LAST_ANSWER } from '../../contract/placeholders.js';
import { type Recipe, type Recording, recipeSchema } from '../../contract/recipe.js';
import type { Step } from '../../contract/step.js';
import { targetsOf, withTargets } from '../../contract/targets.js';
import { wholeValue } from '../../contract/whole-value.js';
import { fold } from '../../contract/wildcard.js';
import { Inputs, isTemplated, literalOf, replaceValues } from './inputs.js';
import { failedMidway, type Move, movesOf } from './moves.js';
import { locateOutput } from './output.js';
import { locatorOf, recordTarget } from './targets.js';

/** Only a model can take this step, so the recipe ends before it. */
class NeedsModel extends Error {}

/** Turns a model's moves into steps, in order. */
class Recorder {
  /** All that the model had been shown, up to the step of `shownUntil`. */
  private shown = '';
  private shownUntil = 0;
  /** The answers that the run has been given, the latest last. */
  private readonly answers: string[];

  constructor(
    private readonly recording: Recording,
    private readonly inputs: Inputs,
    played: PerformedAction[],
  ) {
    this.answers = played.flatMap(({ type, detail }) => (type === 'ask' && detail ? detail : []));
  }

  async stepOf(move: Move, later: Move[]): Promise<Action> {
    const { inputs } = this;
    if (move.action.outcome === 'failed')
      throw new NeedsModel(`The next ${move.action.type} failed midway, and may have had an effect all the same.`);
    const action = await this.aimed(move);
    switch (action.type) {
      case 'type':
        return { ...action, text: await this.typed(action.text, move.step) };
      case 'dialog':
        return { ...action, text: action.text && (await this.typed(action.text, move.step)) };
      case 'select':
        return { ...action, option: this.chosen(inputs.inLabel(action.option)) };
      case 'upload':
        return { ...action, files: action.files.map((name) => this.uploaded(name)) };
      case 'navigate':
        return { ...action, url: inputs.inUrl(action.url) };
      case 'newTab':
        return { ...action, url: action.url && inputs.inUrl(action.url) };
      case 'openApp':
        return { ...action, app: inputs.inLabel(action.app) };
      case 'ask':
        this.hear(move.action.detail ?? '', later);
        return { ...action, question: inputs.inText(action.question) };
      default:
        return action;
    }
  }

  private async aimed({ action: performed, step }: Move): Promise<Action> {
    const action = actionSchema.parse(performed);
    const { element, endElement, point } = performed;
    const written = targetsOf(action);
    if (written.length === 0) {
      // The pointer will not be where it was, since moves to an element are left out.
      const target = ['click', 'mouseDown', 'mouseUp'].includes(action.type) && locatorOf(element, this.inputs);
      return target ? actionSchema.parse({ ...action, target }) : action;
    }
    const targets: Target[] = [];
    for (const [index, target] of written.entries()) {
      const isEnd = index > 0 || ('to' in action && !action.from);
      const hit = isEnd ? { element: endElement, step } : { element, point, step };
      // Scrolling presses nothing, and what lies under its point changes from row to row.
      const isPlace = 'x' in target && (action.type === 'scroll' || (action.type === 'swipe' && !endElement));
      const recorded = isPlace ? target : await recordTarget(target, hit, this.inputs, this.recording);
      if (!recorded) throw new NeedsModel(`Nothing tells the target of "${describeAction(performed)}" from others.`);
      targets.push(recorded);
    }
    return withTargets(action, targets);
  }

  /** A recipe can pass an answer on, but cannot weigh it: after a "no" it would go on as it did after a "yes". */
  private hear(answer: string, later: Move[]): void {
    const isTyped = later.some(
      ({ action }) => action.type === 'type' && answer && wholeValue(answer).test(action.text),
    );
    if (!isTyped) throw new NeedsModel('What comes next depends on the answer to a question.');
    this.answers.push(answer);
  }

  private async typed(text: string, step: Step): Promise<string> {
    const latest = this.answers.at(-1) ?? '';
    const answered = isTemplated(latest)
      ? text.replaceAll(latest, LAST_ANSWER)
      : replaceValues(text, [[latest, LAST_ANSWER]]);
    if (this.answers.some((answer) => wholeValue(answer).test(answered)))
      throw new NeedsModel('The next step types the answer to an earlier question.');
    const template = this.inputs.inText(answered);
    this.inputs.distrust(template);
    await this.catchUp(step);
    const isCopied = (part: string): boolean => !this.inputs.isInTask(part) && wholeValue(fold(part)).test(this.shown);
    const numbers = literalOf(template).match(/\d[\d.,/-]+\d/g) ?? [];
    const whole = isTemplated(template) || text.trim() === '' ? [] : [text];
    if ([...numbers, ...whole.filter((part) => /\d/.test(part) && part.length > 2)].some(isCopied))
      throw new NeedsModel('The next step types a value that was read from the screen.');
    if (whole.some(isCopied)) this.inputs.pinAll();
    return template;
  }

  private chosen(template: string): string {
    if (this.answers.some((answer) => fold(answer) === fold(template)))
      throw new NeedsModel('The next step chooses by the answer to a question.');
    this.inputs.distrust(template);
    return template;
  }

  private uploaded(name: string): string {
    const template = this.inputs.inText(name);
    if (!isTemplated(template) && !this.inputs.isInTask(name) && this.recording.job.files.length > 1)
      this.inputs.pinAll();
    return template;
  }

  private async catchUp({ index }: Step): Promise<void> {
    for (const step of this.recording.steps.slice(this.shownUntil, index)) {
      const { elements = [], text = '', dialog } = await this.recording.observation(step);
      const read = step.actions.flatMap(({ type, detail }) => (type === 'read' && detail ? detail : []));
      const runs = elements.filter(({ role }) => ['text', 'heading', 'link'].includes(role)).map(({ name }) => name);
      this.shown += ` | ${fold([...runs, ...read, text, dialog?.message].join(' | '))}`;
    }
    this.shownUntil = index;
  }
}

/** The recipe of a completed run: the steps that it played, if any, and then what its model did. */
export async function recordRecipe(recording: Recording): Promise<Recipe> {
  const { job, played, steps } = recording;
  const own = steps.filter(({ engine }) => engine !== 'recipe');
  if (played && steps.every(({ calls }) => calls.length === 0)) return played;
  const lost = own.flatMap(({ actions }) => actions).find(({ outcome }) => outcome === 'unknown');
  if (lost) {
    throw new UsageError(
      `It is not known whether ${clip(describeAction(lost), 200)} took effect, so a recipe might do it twice or not at all. Record another run.`,
    );
  }
  const behind = steps
    .flatMap(({ engine, actions }) => (engine === 'recipe' ? actions : []))
    .filter(({ type, outcome }) => type !== 'done' && (outcome === 'ok' || outcome === 'unknown'));
  const recorded = played?.steps.slice(0, behind.length) ?? [];
  const inputs = new Inputs({ ...job, recipe: played });
  const recorder = new Recorder(recording, inputs, behind);
  // The step that did not fit may have had an effect, on which the model went on.
  const misfit = steps.findLast(({ engine }) => engine === 'recipe');
  const moves = movesOf(misfit?.actions.some(failedMidway) ? [misfit, ...own] : own, job.platform.name === 'web');
  let last: Action | undefined;
  try {
    for (const [index, move] of moves.entries()) recorded.push(await recorder.stepOf(move, moves.slice(index + 1)));
  } catch (error) {
    if (!(error instanceof NeedsModel)) throw error;
    last = { type: 'fail', reason: error.message };
  }
  const only = { ...(behind.length > 0 && played?.only), ...inputs.conditions(recorded) };
  const recipe: Recipe = {
    version: 1,
    only: Object.keys(only).length > 0 ? only : undefined,
    steps: [...recorded, last ?? { type: 'done' }],
    output: last ? undefined : locateOutput(recording, inputs),
  };
  const parsed = recipeSchema.safeParse(JSON.parse(JSON.stringify(recipe)));
  if (!parsed.success) throw new UsageError(`The run makes no recipe: ${parsed.error.issues[0]?.message}.`);
  // Text with braces of its own would be taken for a placeholder.
  fillInputs({ ...job, recipe: parsed.data });
  return parsed.data;
}
