import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ActionError } from '../../contract/errors.js';
import type { Box, Point } from '../../contract/geometry.js';
import type { Element } from '../../contract/observation.js';
import type { Doc } from './doc.js';
import type { FrameItem, Item } from './page/types.js';

const BLOCK = 1000;

/** Where a frame's own coordinates lie on the screen. */
export interface Placement extends Point {
  scale: number;
}
export const TOP: Placement = { x: 0, y: 0, scale: 1 };

export function place({ x, y, width, height }: Box, at: Placement): Box {
  const scaled = (length: number): number => Math.round(length * at.scale);
  return {
    x: Math.round(at.x) + scaled(x),
    y: Math.round(at.y) + scaled(y),
    width: scaled(width),
    height: scaled(height),
  };
}

export function inside(frame: FrameItem, at: Placement): Placement {
  return { x: at.x + frame.box.x * at.scale, y: at.y + frame.box.y * at.scale, scale: at.scale * frame.scale };
}

export function toLocal({ x, y }: Point, at: Placement): Point {
  return { x: (x - at.x) / at.scale, y: (y - at.y) / at.scale };
}

/** Gives out refs. Numbers are reserved on disk a block at a time, so that a rebuilt session repeats none. */
export class Refs {
  private readonly owners = new Map<string, { doc: Doc; id: number }>();
  private readonly file: string;
  private last: number;
  private reserved: number;

  constructor(folder: string) {
    this.file = join(folder, 'refs-v1');
    this.last = existsSync(this.file) ? Number(readFileSync(this.file, 'utf8')) : 0;
    this.reserved = this.last;
  }

  next(): string {
    if (this.last >= this.reserved) {
      this.reserved += BLOCK;
      writeFileSync(`${this.file}.new`, String(this.reserved));
      renameSync(`${this.file}.new`, this.file);
      for (const [ref, { doc }] of this.owners) if (doc.dead) this.owners.delete(ref);
    }
    return `e${++this.last}`;
  }

  element(doc: Doc, { id, ...item }: Item, at: Placement): Element {
    const box = place(item.box, at);
    if (id === undefined) return { ...item, box };
    const ref = doc.refs.get(id) ?? this.next();
    doc.refs.set(id, ref);
    this.owners.set(ref, { doc, id });
    return { ref, ...item, box };
  }

  resolve(ref: string): { doc: Doc; id: number } {
    const owner = this.owners.get(ref);
    if (!owner || owner.doc.dead) throw new ActionError(`There is no element ${ref} on this page. Look again.`);
    return owner;
  }
}
