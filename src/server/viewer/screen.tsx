import type { ComponentChildren, VNode } from 'preact';
import { placeOf } from '../../client/export/place.js';
import type { Action, ActionResult } from '../../contract/action.js';
import type { BlobId } from '../../contract/blob.js';
import type { Box, Size } from '../../contract/geometry.js';
import { targetsOf } from '../../contract/targets.js';
import { useImage } from './content.js';
import { Empty, Problem } from './parts.js';

type Drawn = Action & Partial<ActionResult>;

/** `unit` is about a hundredth of the screen, so that marks look alike on a phone's screen and a desktop's. */
function Mark({ action, label, unit }: { action: Drawn; label: number | undefined; unit: number }): VNode {
  const { at, to, box } = placeOf(action);
  const corner = box ?? at;
  // A dot would hide the words of an element that was named, not pointed at.
  const spot =
    box && !to && targetsOf(action).every((target) => !('x' in target)) && action.type !== 'scroll' ? undefined : at;
  const heading =
    action.type === 'scroll' && at
      ? { x: at.x + Math.sign(action.dx) * 6 * unit, y: at.y + Math.sign(action.dy) * 6 * unit }
      : to;
  return (
    <g class={`mark ${action.outcome ?? 'held'}`}>
      {box && <rect x={box.x - 3} y={box.y - 3} width={box.width + 6} height={box.height + 6} rx={unit / 2} />}
      {at && heading && <path d={`M${at.x} ${at.y}L${heading.x} ${heading.y}`} />}
      {heading && <circle class="dot" cx={heading.x} cy={heading.y} r={unit / 2} />}
      {spot && <circle class="halo" cx={spot.x} cy={spot.y} r={unit * 1.3} />}
      {spot && <circle class="dot" cx={spot.x} cy={spot.y} r={unit / 2.4} />}
      {corner && label && (
        <g transform={`translate(${Math.max(corner.x - unit, unit)} ${Math.max(corner.y - unit / 2, unit)})`}>
          <circle class="dot" r={unit * 1.1} />
          <text font-size={unit * 1.4}>{label}</text>
        </g>
      )}
    </g>
  );
}

interface Props {
  image: BlobId | null | undefined;
  size: Size;
  actions?: Drawn[];
  /** An element that the pointer is on in a list. */
  pointed?: Box;
}

/** A screenshot in the device's own coordinates, with actions drawn on it. */
export function Screen({ image, size, actions = [], pointed }: Props): VNode {
  const { value: url, problem } = useImage(image);
  if (problem)
    return (
      <Empty title="The screenshot cannot be loaded">
        <Problem text={problem} />
      </Empty>
    );
  if (!image)
    return (
      <Empty title="No screenshot">
        <p>None was taken at this point.</p>
      </Empty>
    );
  const unit = Math.max(size.width, size.height) / 100;
  return (
    <svg
      class="screen"
      role="img"
      aria-label="Screenshot"
      viewBox={`0 0 ${size.width} ${size.height}`}
      style={{ '--ratio': size.width / size.height, '--width': `${size.width}px` }}
    >
      {url && <image href={url} {...size} />}
      {actions.map((action, index) => (
        <Mark key={index} action={action} label={actions.length > 1 ? index + 1 : undefined} unit={unit} />
      ))}
      {pointed && <rect class="pointed" {...pointed} />}
    </svg>
  );
}

/** The middle of the page: a bar of tools, and a screen under it. */
export function Stage({
  bar,
  isFull,
  children,
}: {
  bar: ComponentChildren;
  isFull?: boolean;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="stage">
      <div class="toolbar">{bar}</div>
      <div class={isFull ? 'glass full' : 'glass'}>{children}</div>
    </section>
  );
}
