import { clip } from '../../contract/describe.js';
import { type Box, contains, type Point, type Size } from '../../contract/geometry.js';
import type { Doc } from './doc.js';
import { lettering, rectangle } from './drawing.js';
import type { Choices } from './page/types.js';
import { type Placement, place } from './refs.js';

const ROW = 24;
const MAX_ROWS = 20;
const CHARACTER_WIDTH = 8;

type Row = Choices['options'][number] & { box: Box };

/** The open list of a native select. The browser's own is in no screenshot, so this one is drawn in its place. */
export class Dropdown {
  private choices?: Choices;
  private first = 0;
  private selected = -1;

  constructor(
    readonly doc: Doc,
    readonly id: number,
    private readonly at: Placement,
    private readonly screen: Size,
  ) {}

  /** Reads the options again: pages fill a list as it opens, and keys move its selection. */
  async refresh(): Promise<void> {
    this.choices = await this.doc.call('choices', this.id);
    const selected = this.choices?.options.findIndex((option) => option.selected) ?? -1;
    if (selected !== this.selected && !this.rows().some((row) => row.selected)) this.first = Math.max(0, selected - 3);
    this.selected = selected;
  }

  rows(): Row[] {
    if (!this.choices) return [];
    const { options } = this.choices;
    const select = place(this.choices.box, this.at);
    const below = this.screen.height - select.y - select.height;
    const downwards = below >= Math.min(options.length, MAX_ROWS) * ROW || below >= select.y;
    const count = Math.min(options.length, MAX_ROWS, Math.max(1, Math.floor((downwards ? below : select.y) / ROW)));
    this.first = Math.max(0, Math.min(this.first, options.length - count));
    const longest = options.reduce((most, { name }) => Math.max(most, name.length), 0);
    const width = Math.min(this.screen.width, Math.max(select.width, Math.min(longest, 70) * CHARACTER_WIDTH + 28));
    const x = Math.max(0, Math.min(select.x, this.screen.width - width));
    const top = downwards ? select.y + select.height : select.y - count * ROW;
    return options
      .slice(this.first, this.first + count)
      .map((option, row) => ({ ...option, box: { x, y: top + row * ROW, width, height: ROW } }));
  }

  rowAt(point: Point): Row | undefined {
    return this.rows().find(({ box }) => contains(box, point));
  }

  scroll(pixels: number): void {
    this.first += Math.sign(pixels) * Math.min(this.rows().length, Math.ceil(Math.abs(pixels) / ROW));
  }

  shapes(mask: (text: string) => string): string {
    const rows = this.rows();
    if (!rows[0] || !this.choices) return '';
    const panel = { ...rows[0].box, height: rows.length * ROW };
    const share = panel.height / this.choices.options.length;
    const thumb = {
      x: panel.x + panel.width - 8,
      y: panel.y + this.first * share,
      width: 6,
      height: Math.max(8, rows.length * share),
    };
    return [
      rectangle(panel, 'white', '#555'),
      ...rows.map(({ box, name, selected, disabled }) => {
        const ink = selected ? 'white' : disabled ? '#999' : '#111';
        return (
          rectangle(box, selected ? '#0b57d0' : 'none') +
          lettering(clip(mask(name), 70), { x: box.x + 8, y: box.y + 17 }, ink)
        );
      }),
      rows.length < this.choices.options.length ? rectangle(thumb, '#888') : '',
    ].join('');
  }
}
