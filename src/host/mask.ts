import { escapeRegExp } from '../contract/whole-value.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };
/** Anything shorter turns up by chance in its encoded or cut form. */
const TELLING_LENGTH = 4;

/** One character as it is, or percent-encoded once or twice, or escaped for JSON or HTML. */
function anySpelling(character: string): string {
  const percent = Buffer.from(character).toString('hex').replaceAll(/../g, '%(?:25)?$&');
  const code = character.codePointAt(0) ?? 0;
  const escaped = [character, JSON.stringify(character).slice(1, -1), ENTITIES[character] ?? character];
  const numeric = [`&#0*${code};`, `&#x0*${code.toString(16)};`, `\\\\u${code.toString(16).padStart(4, '0')}`];
  return `(?:${[...new Set(escaped.map(escapeRegExp)), percent, ...numeric, ...(character === ' ' ? ['\\+'] : [])].join('|')})`;
}

/** Inside a longer base64 text a value can start at three offsets. Characters shared with its neighbours are left off. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].flatMap((offset) => {
    const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
    return (['base64', 'base64url'] as const).map((encoding) =>
      shifted.toString(encoding).slice(Math.ceil((offset * 4) / 3), Math.floor((shifted.length * 4) / 3)),
    );
  });
}

function patternFor(value: string): RegExp {
  const characters = Array.from(value);
  const forms = [characters.map(anySpelling).join(''), escapeRegExp(value.replaceAll(/\s+/g, ' ').trim() || value)];
  if (characters.length >= TELLING_LENGTH) {
    forms.push(
      ...base64Forms(value).map((form) => form.replaceAll(/[+/]/g, anySpelling)),
      Buffer.from(value).toString('hex'),
    );
    // A long text is cut with an ellipsis, perhaps in the middle of the value.
    for (let length = Math.min(characters.length - 1, 200); length >= TELLING_LENGTH; length--) {
      forms.push(`${escapeRegExp(characters.slice(0, length).join(''))}(?=…)`);
    }
  }
  return new RegExp(forms.join('|'), 'gi');
}

/** Replaces secret values, in their encoded forms too, with a label that cannot be typed back. */
export class Mask {
  private entries: { value: string; label: string; pattern: RegExp }[] = [];

  add(name: string, value: string): void {
    if (value === '' || this.entries.some((entry) => entry.value === value)) return;
    this.entries.push({ value, label: `[secret:${name}]`, pattern: patternFor(value) });
    // Longest first, in case one secret contains another.
    this.entries.sort((a, b) => b.value.length - a.value.length);
  }

  apply(text: string): string {
    return this.entries.reduce((masked, { label, pattern }) => masked.replaceAll(pattern, label), text);
  }
}
