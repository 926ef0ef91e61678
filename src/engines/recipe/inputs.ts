import type { Job } from '../../contract/job.js';
import { inputsNamed } from '../../contract/placeholders.js';
import { wholeValue } from '../../contract/whole-value.js';
import { fold } from '../../contract/wildcard.js';

const PLACEHOLDER = /(\{\{[^{}]*\}\})/;
const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^/?#]*/i;
/** A shorter word turns up inside other words by chance. */
const TELLING_LENGTH = 4;

/** A template's own text. */
export function literalOf(template: string): string {
  return template
    .split(PLACEHOLDER)
    .filter((_, index) => index % 2 === 0)
    .join(' ');
}

export function isTemplated(text: string): boolean {
  return PLACEHOLDER.test(text);
}

export function placeholdersIn(template: string): string[] {
  return template.match(/\{\{[^{}]*\}\}/g) ?? [];
}

export function wordsOf(text: string): string[] {
  return fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function mapLiteral(template: string, change: (text: string) => string): string {
  return template
    .split(PLACEHOLDER)
    .map((piece, index) => (index % 2 === 0 ? change(piece) : piece))
    .join('');
}

/** Replaces each whole occurrence of a value, the longest first, and never inside a placeholder. */
export function replaceValues(text: string, values: [value: string, placeholder: string][], flags = 'gu'): string {
  return values
    .filter(([value]) => value.trim() !== '')
    .toSorted(([a], [b]) => b.length - a.length)
    .reduce((template, [value, placeholder]) => {
      const pattern = new RegExp(wholeValue(value).source, flags);
      return mapLiteral(template, (piece) => piece.replace(pattern, () => placeholder));
    }, text);
}

function spellingsInUrl(value: string): string[] {
  const inForm = new URLSearchParams({ value }).toString().slice('value='.length);
  return [...new Set([encodeURIComponent(value), inForm, encodeURI(value), value.replaceAll(' ', '+'), value])];
}

/**
 * Turns the values of a run's inputs back into `{{name}}`. Where it cannot tell that a step follows from the inputs
 * in that way, it pins them: the recipe then holds for these values only.
 */
export class Inputs {
  private readonly values: [name: string, value: string][];
  private readonly pinned = new Set<string>();
  /** What the job says whatever its inputs. */
  private readonly fixedText: string;
  private readonly fixedWords: Set<string>;

  constructor(private readonly job: Job) {
    const named = inputsNamed({ ...job, check: undefined });
    this.values = Object.entries(job.inputs).filter(([name]) => named.includes(name));
    this.fixedText = fold(literalOf(job.task));
    this.fixedWords = new Set(wordsOf(literalOf(`${job.task} ${job.url ?? ''}`)));
  }

  /** For text that is sent as it stands. */
  inText(text: string): string {
    return replaceValues(
      text,
      this.spelled((value) => [value]),
    );
  }

  /** For text that is looked for on the screen, where letter case and spacing do not count. */
  inLabel(text: string): string {
    return replaceValues(
      text,
      this.spelled((value) => [value.replaceAll(/\s+/g, ' ').trim()]),
      'giu',
    );
  }

  inUrl(url: string): string {
    const isStart = (value: string): boolean =>
      ORIGIN.test(value) &&
      url.startsWith(value) &&
      (value.endsWith('/') || /^($|[/?#])/.test(url.slice(value.length)));
    const [start] = this.values.filter(([, value]) => isStart(value)).sort(([, a], [, b]) => b.length - a.length);
    const head = start?.[1] ?? ORIGIN.exec(url)?.[0] ?? '';
    const rest = replaceValues(url.slice(head.length), this.spelled(spellingsInUrl));
    // In /1/orders?page=1, nothing says which 1 is the input.
    for (const [name] of this.values) if (rest.split(`{{${name}}}`).length > 2) this.pinned.add(name);
    const host = start ? '' : head;
    // A number in an address is mostly the id of this row's record.
    if (
      this.newWords(rest).some((word) => /^\d|\d.*\d/.test(word)) ||
      this.echoesInput(`${host.replace(/^\w+:/, '')} ${rest}`)
    )
      this.pinAll();
    return (start ? `{{${start[0]}}}` : host) + rest;
  }

  /** Pins the inputs if what is left of a text may have been worked out from them, as a date in another order is. */
  distrust(template: string): void {
    const hasNumbers = this.values.some(([, value]) => /\d/.test(value) && !ORIGIN.test(value));
    if (this.echoesInput(template) || (hasNumbers && this.newWords(template).some((word) => /\d/.test(word))))
      this.pinAll();
  }

  /**
   * The same for a target, as `Lee, Ann` comes from `Ann Lee`. It asks for more likeness, since a page's own labels
   * have numbers and short words by chance: `Address 2`, `PO number`.
   */
  distrustLabel(template: string): void {
    const unpadded = (word: string): string => word.replace(/^\p{L}*0*(?=\d+$)/u, '');
    const words = this.newWords(`${template} ${template.replaceAll(/(?<=\d)[,.'’ ](?=\d{3})/g, '')}`);
    const shows = (part: string): boolean =>
      words.some(
        (word) =>
          word === part ||
          (/^\d+$/.test(part) && unpadded(word) === unpadded(part)) ||
          (/\d/.test(part) && part.length >= TELLING_LENGTH && word.includes(part)),
      );
    const echoes = (parts: string[]): boolean =>
      parts.some((part) => shows(part) && (unpadded(part).length > 2 || parts.every(shows)));
    if (this.values.some(([, value]) => !ORIGIN.test(value) && echoes(wordsOf(value)))) this.pinAll();
  }

  isInTask(text: string): boolean {
    return wholeValue(fold(text)).test(this.fixedText);
  }

  /** Whether the task gives any part of a number, as `5 May` does of `2026-05-05`. */
  namesNumber(number: string): boolean {
    const runsOf = (text: string): string[] => text.match(/[1-9]\d*/g) ?? [];
    return runsOf(number).some((run) => runsOf(this.fixedText).includes(run));
  }

  pinAll(): void {
    for (const [name] of this.values) this.pinned.add(name);
  }

  /** The recipe's `only`, once its steps are known. */
  conditions(steps: NonNullable<Job['recipe']>['steps']): Record<string, string> {
    const shown = inputsNamed({ ...this.job, task: '', check: undefined, recipe: { version: 1, steps } });
    return Object.fromEntries(
      this.values.flatMap(([name, value]) => {
        const twin = this.values.find(([, other]) => fold(other) === fold(value))?.[0];
        if (this.pinned.has(name)) return [[name, value]];
        // Of two equal inputs, nothing says which went where.
        if (twin !== name && value.trim()) return [[name, `{{${twin}}}`]];
        // The task says the same word itself, or the input steered the agent in a way that no step shows.
        return !shown.includes(name) || (value.trim() && this.isInTask(value)) ? [[name, value]] : [];
      }),
    );
  }

  private spelled(spell: (value: string) => string[]): [string, string][] {
    return this.values.flatMap(([name, value]) => spell(value).map((text): [string, string] => [text, `{{${name}}}`]));
  }

  private newWords(template: string): string[] {
    return wordsOf(literalOf(template).replaceAll(/%[\da-f]{2}/gi, ' ')).filter((word) => !this.fixedWords.has(word));
  }

  private echoesInput(template: string): boolean {
    const own = this.values.filter(([, value]) => !ORIGIN.test(value)).flatMap(([, value]) => wordsOf(value));
    return this.newWords(template).some((word) =>
      own.some((part) => word === part || (part.length >= TELLING_LENGTH && word.includes(part))),
    );
  }
}
