import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Step } from '../../contract/step.js';
import { setParameter } from './address.js';
import { PHASES, timeOf, troubleOf } from './step-facts.js';

const HEIGHT = 10;

function layOut(steps: Step[]): { starts: number[]; total: number; shapes: Record<string, string> } {
  const shapes: Record<string, string> = {};
  const starts: number[] = [];
  const sum = steps.reduce((ms, step) => ms + timeOf(step), 0);
  // A step that took no time can still be seen and chosen.
  const least = Math.max(1, sum / steps.length / 8);
  const gap = steps.length > 200 ? 0 : Math.max(sum, least) / 600;
  const draw = (name: string, x: number, width: number, top: number, height: number): void => {
    shapes[name] = `${shapes[name] ?? ''}M${x} ${top}h${width}v${height}h${-width}z`;
  };
  let x = 0;
  for (const step of steps) {
    starts.push(x);
    const width = Math.max(timeOf(step), least);
    draw('rest', x, width, 3, HEIGHT - 6);
    if (troubleOf(step)) draw('trouble', x, width, HEIGHT - 2.6, 1.6);
    let offset = x;
    for (const phase of PHASES) {
      draw(phase, offset, step.timing[phase], 3, HEIGHT - 6);
      offset += step.timing[phase];
    }
    x += width + gap;
  }
  return { starts, total: x, shapes };
}

/** The whole run on one line, each step as wide as it was long. A path for each colour keeps long runs cheap. */
export function Strip({ steps, chosen }: { steps: Step[]; chosen: number | undefined }): VNode {
  const { starts, total, shapes } = useMemo(() => layOut(steps), [steps]);
  function scrub(event: PointerEvent & { currentTarget: SVGSVGElement }): void {
    if (event.buttons !== 1) return;
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const x = ((event.clientX - left) / width) * total;
    setParameter('step', starts.findLastIndex((start) => start <= x) + 1 || 1);
  }
  const from = chosen && starts[chosen - 1];
  return (
    <svg
      class="strip"
      aria-hidden="true"
      viewBox={`0 0 ${total} ${HEIGHT}`}
      preserveAspectRatio="none"
      onPointerDown={scrub}
      onPointerMove={scrub}
    >
      {Object.entries(shapes).map(([name, shape]) => (
        <path key={name} class={name} d={shape} />
      ))}
      {chosen && <rect x={from} y={0.5} width={(starts[chosen] ?? total) - (from ?? 0)} height={HEIGHT - 1} />}
    </svg>
  );
}
