// What the programs of a phone do to the rigs' form. They get their arguments from a real shell.
import { writeFileSync } from 'node:fs';
import sharp from 'sharp';
import type { Tally } from './rig.js';

export const PROGRAMS = ['input', 'screencap', 'uiautomator', 'getprop', 'settings', 'cmd', 'am'];
const ROWS = ['name', 'pin', 'add', 'added'];
const ROW_HEIGHT = 100;
const APPS = [
  'com.example.form/.Main',
  'com.android.settings/.Settings',
  'com.a.notes/.Main',
  'org.b.notes/.Main$Inner',
];

const escaped = (text: string) => text.replaceAll(/[<>&"\n]/g, (character) => `&#${character.charCodeAt(0)};`);

export class SimulatedPhone {
  /** Every `input` and `am` command, as the program got it. */
  commands: string[][] = [];
  fields = { name: '', pin: '' };
  size = { width: 360, height: 640 };
  sdk = 34;
  keyboard = 'com.android.inputmethod.latin/.LatinIME';
  /** With this, `input` and `uiautomator` fail as they do on some real phones. */
  refuses = false;
  private focus: 'name' | 'pin' = 'name';
  private selected = false;

  constructor(private readonly tally: Tally) {}

  /** The program's output. It throws to exit with 1. */
  async run([program, ...args]: string[]): Promise<string | Buffer> {
    if (program === 'input' || program === 'am') this.commands.push([program, ...args]);
    if (program === 'getprop') return `${this.sdk}\n`;
    if (program === 'settings') return `${this.keyboard}\n`;
    if (program === 'cmd')
      return APPS.map((app, index) => `  Activity #${index}:\n    priority=0\n    ${app}\n`).join('');
    if (program === 'screencap') return this.screenshot();
    if (program === 'uiautomator') {
      if (this.refuses) return 'ERROR: could not get idle state.\n';
      writeFileSync(args[1], this.dump());
      return `UI hierchary dumped to: ${args[1]}\n`;
    }
    if (program === 'input') await this.input(args);
    if (args.includes('ADB_INPUT_B64')) this.insert(Buffer.from(args.at(-1), 'base64').toString());
    return '';
  }

  private async input([kind, ...args]: string[]) {
    if (this.refuses) throw new Error('java.lang.SecurityException: Injecting input events requires a permission');
    if (kind === 'text') {
      if (args.length !== 1 || /[^ -~]/.test(args[0])) throw new Error('java.lang.NullPointerException');
      this.insert(args[0].replaceAll('%s', ' '));
    }
    if (kind === 'keycombination') this.selected = args.join() === 'KEYCODE_CTRL_LEFT,KEYCODE_A';
    for (const key of kind === 'keyevent' ? args : []) {
      if (key === 'KEYCODE_DEL') this.fields[this.focus] = this.selected ? '' : this.fields[this.focus].slice(0, -1);
      if (key === 'KEYCODE_ENTER') await this.tally.press({ ...this.fields });
      this.selected = false;
    }
    const row = kind === 'tap' && ROWS[Math.floor(Number(args[1]) / ROW_HEIGHT)];
    if (row === 'name' || row === 'pin') this.focus = row;
    if (row === 'add') await this.tally.press({ ...this.fields });
  }

  private insert(text: string) {
    this.fields[this.focus] += text;
  }

  /** A bar for each row, as long as its content. */
  private screenshot() {
    const lengths = [this.fields.name.length, this.fields.pin.length, 10, this.tally.presses.length];
    const bars = lengths.map(
      (length, row) => `<rect y="${row * ROW_HEIGHT + 30}" width="${length * 20}" height="40"/>`,
    );
    const svg = `<svg width="${this.size.width}" height="${this.size.height}">${bars.join('')}</svg>`;
    return sharp(Buffer.from(svg)).flatten({ background: 'white' }).png().toBuffer();
  }

  private dump() {
    const node = (row: string, widget: string, text: string, more = '') => {
      const top = ROWS.indexOf(row) * ROW_HEIGHT;
      const bounds = `[0,${top}][${this.size.width},${top + ROW_HEIGHT}]`;
      return `<node text="${escaped(text)}" resource-id="com.example.form:id/${row}" class="android.widget.${widget}" enabled="true" focused="${this.focus === row}" ${more} bounds="${bounds}"/>`;
    };
    return `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">
      <node class="android.widget.FrameLayout" bounds="[0,0][${this.size.width},${this.size.height}]">
      ${node('name', 'EditText', this.fields.name || 'Name', 'hint="Name"')}
      ${node('pin', 'EditText', this.fields.pin, 'hint="PIN" password="true"')}
      ${node('add', 'Button', 'Add', 'clickable="true"')}
      ${node('added', 'TextView', `Added: ${this.tally.presses.length}`)}
      </node></hierarchy>`;
  }
}
