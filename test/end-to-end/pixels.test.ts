import { expect, test } from 'vitest';
import { useWorkers } from '../support/in-process.js';
import type { Script, SeenRequest } from '../support/model-server.js';
import { aiming, DIALECTS, type Dialect, DISPLAYS, type Display, findSpot, GROUNDER } from './dialects.js';
import { CONTROLS, type Control, type Point, servePad } from './pad.js';

const { finish } = useWorkers();

const TEXT = `Hi, Bo; it's "a(b)" [1, 2] {k: 'v'} C:\\new\n\nAction: point=é')`;

/** One turn with all that the dialect can say, and what the page must make of it. */
function exercise(dialect: Dialect, display: Display, request: SeenRequest) {
  const aim = aiming(dialect, request, display);
  const [width, height] = display.viewport;
  const [corner, from, to] = [
    [0.97, 0.96],
    [0.1, 0.7],
    [0.8, 0.55],
  ].map(([x, y]) => aim([x * width, y * height]));
  const calls: unknown[] = [];
  const events: unknown[][] = [];
  function press(control: Control) {
    const { written, pixel } = aim(CONTROLS[control] as Point);
    calls.push(dialect.pick?.(control, request) ?? dialect.click(written));
    events.push(['click', dialect.pick ? CONTROLS[control] : pixel]);
  }
  press('Note');
  calls.push(dialect.type(TEXT));
  events.push(['text', TEXT]);
  press('Stamp');
  calls.push(dialect.click(corner.written));
  events.push(['click', corner.pixel]);
  if (dialect.drag) {
    calls.push(dialect.drag(from.written, to.written));
    events.push(['drag', from.pixel, to.pixel]);
  }
  for (const direction of dialect.scroll ? (['down', 'up', 'right', 'left'] as const) : []) {
    calls.push(dialect.scroll?.(direction, to.written));
    events.push(['scroll', direction]);
  }
  return { reply: dialect.turn(calls, 'All at once.'), events };
}

// Each dialect gets a dense screen and a plain one. Those whose server resizes the image get all four.
const PAIRS = [
  [2, 4],
  [3, 1],
];

test.each(DIALECTS.map((dialect, index) => [dialect.name, dialect, PAIRS[index % 2]] as const))(
  '%s lands on the pixel that it names',
  async (_, dialect, pair) => {
    const displays = ['scalecua', 'ui-tars 1.5'].includes(dialect.name) ? PAIRS.flat() : pair;
    const expected = new Map<number, unknown[][]>();
    const script: Script = (request) => {
      if (request.model === GROUNDER) return findSpot(request);
      const display = Number(/Use display (\d)/.exec(request.text)?.[1]);
      if (expected.has(display)) return dialect.done('Drawn, and "typed".');
      const { reply, events } = exercise(dialect, DISPLAYS[display], request);
      expected.set(display, events);
      return reply;
    };
    await Promise.all(
      displays.map(async (display) => {
        const { viewport, pixelRatio } = DISPLAYS[display];
        const pad = await servePad();
        const platform = { name: 'web', viewport, pixelRatio } as const;
        const job = { ...dialect.job, task: `Use display ${display}.`, url: pad.url, platform };
        const { result, rejections } = await finish(job, script);
        expect(rejections).toEqual([]);
        expect(result).toMatchObject({ status: 'completed', answer: 'Drawn, and "typed".', steps: 2 });
        expect(pad.events(), `${viewport.join('x')} at ${pixelRatio}`).toEqual(expected.get(display));
      }),
    );
  },
);
