import type { Dialog } from 'playwright-core';
import { clip } from '../../contract/describe.js';
import type { Box, Size } from '../../contract/geometry.js';
import type { Element } from '../../contract/observation.js';
import { lettering, rectangle } from './drawing.js';
import type { Refs } from './refs.js';

const LINE = 20;
const PADDING = 20;
const MAX_LINES = 12;
const CHARACTER_WIDTH = 8;

type Part = 'OK' | 'Cancel' | 'Answer';

/** A dialog that waits for an answer. No screenshot shows the real one, so it is drawn. */
export class OpenDialog {
  readonly message: string;
  /** What a prompt's field holds. */
  text: string;
  /** As in a browser, the first typing replaces the suggested text. */
  untouched = true;
  private readonly refs = new Map<Part, string>();

  constructor(
    readonly native: Dialog,
    private readonly mask: (text: string) => string,
  ) {
    const leaving = native.type() === 'beforeunload';
    this.message = leaving
      ? 'Leave this page? Changes that you made may not be saved.'
      : mask(clip(native.message(), 5000));
    this.text = native.defaultValue();
  }

  /** Its buttons and its field. Each is a `dialog` named by the message, told apart by `context`. */
  elements(size: Size, refs: Refs): Element[] {
    return this.layout(size).parts.map(([part, box], _index, parts) => {
      const ref = this.refs.get(part) ?? refs.next();
      this.refs.set(part, ref);
      return { ref, role: 'dialog', name: this.message, box, context: part, namesakes: parts.length };
    });
  }

  shapes(size: Size): string {
    const { panel, lines, parts } = this.layout(size);
    return [
      rectangle({ x: 0, y: 0, ...size }, '#0005'),
      rectangle(panel, 'white', '#555'),
      ...lines.map((line, row) =>
        lettering(line, { x: panel.x + PADDING, y: panel.y + PADDING + 14 + row * LINE }, '#111'),
      ),
      ...parts.map(([part, box]) => {
        const y = box.y + 21;
        if (part === 'Answer')
          return (
            rectangle(box, 'white', '#0b57d0') + lettering(this.mask(this.text).slice(-45), { x: box.x + 8, y }, '#111')
          );
        const [fill, ink] = part === 'OK' ? ['#0b57d0', 'white'] : ['#dde6f7', '#111'];
        return rectangle(box, fill) + lettering(part, { x: box.x + box.width / 2, y }, ink, 'middle');
      }),
    ].join('');
  }

  private layout(size: Size): { panel: Box; lines: string[]; parts: [Part, Box][] } {
    const width = Math.min(460, size.width - 8);
    const columns = Math.floor((width - PADDING * 2) / CHARACTER_WIDTH);
    const wrapped = this.message.match(new RegExp(`\\S.{0,${columns - 1}}(?=\\s|$)|\\S{${columns}}`, 'gu')) ?? [];
    const lines = wrapped.slice(0, Math.max(1, Math.min(MAX_LINES, Math.floor((size.height - 160) / LINE))));
    const [x, y] = [Math.round((size.width - width) / 2), 8];
    const parts: [Part, Box][] = [];
    let top = y + PADDING + lines.length * LINE + 12;
    if (this.native.type() === 'prompt') {
      parts.push(['Answer', { x: x + PADDING, y: top, width: width - PADDING * 2, height: 32 }]);
      top += 44;
    }
    const button = (fromRight: number): Box => ({ x: x + width - PADDING - fromRight, y: top, width: 76, height: 32 });
    parts.push(['OK', button(76)]);
    if (this.native.type() !== 'alert') parts.push(['Cancel', button(162)]);
    return { panel: { x, y, width, height: top + 32 + PADDING - y }, lines, parts };
  }
}
