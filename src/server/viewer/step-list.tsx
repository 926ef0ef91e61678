import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { describeAction } from '../../contract/describe.js';
import type { Status } from '../../contract/status.js';
import type { Step } from '../../contract/step.js';
import { duration, oneLine } from '../../contract/wording.js';
import { linkWith, setParameter } from './address.js';
import { useImage } from './content.js';
import { Badge } from './parts.js';
import { flagsOf, timeOf, troubleOf } from './step-facts.js';

const ROW = 56;
const SPARE_ROWS = 4;

type Row = { step: Step } | { subtask: string } | { now: Status };

function rowsOf(steps: Step[], now: Status | undefined): Row[] {
  const rows = steps.flatMap((step, place): Row[] =>
    step.subtask && step.subtask !== steps[place - 1]?.subtask ? [{ subtask: step.subtask }, { step }] : [{ step }],
  );
  return now ? [...rows, { now }] : rows;
}

function linkTo(index: number | undefined): { href: string; onClick(this: void, event: MouseEvent): void } {
  return {
    href: linkWith('step', index),
    onClick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      setParameter('step', index);
    },
  };
}

function StepRow({ step, before, isChosen }: { step: Step; before: Step | undefined; isChosen: boolean }): VNode {
  const image = useImage(step.screenshot).value;
  const [first, ...more] = step.actions;
  const trouble = troubleOf(step);
  return (
    <a class={step.subtask ? 'row nested' : 'row'} aria-current={isChosen && 'step'} {...linkTo(step.index)}>
      <span class="index">{step.index}</span>
      <span class="thumb">{image && <img src={image} alt="" />}</span>
      <span class="words">
        <span>{first ? describeAction(first) : 'no action'}</span>
        <small>
          {duration(timeOf(step))}
          {more.length > 0 && <b>+{more.length}</b>}
          {trouble && <b class={trouble}>{trouble}</b>}
          {flagsOf(step, before).map((flag) => (
            <b key={flag} class="flag">
              {flag}
            </b>
          ))}{' '}
          {step.thought && `· ${oneLine(step.thought, 100)}`}
        </small>
      </span>
    </a>
  );
}

/** Only the rows in sight exist, so a run of any length opens at once. With no step `chosen`, it shows the end. */
export function StepList({
  steps,
  chosen,
  now,
}: {
  steps: Step[];
  chosen: number | undefined;
  now: Status | undefined;
}): VNode {
  const rows = useMemo(() => rowsOf(steps, now), [steps, now]);
  const list = useRef<HTMLElement>(null);
  const [top, setTop] = useState(0);
  const place = chosen ? rows.findIndex((row) => 'step' in row && row.step.index === chosen) : rows.length - 1;
  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    element.scrollTop = Math.min(
      (place - 1) * ROW,
      Math.max(element.scrollTop, (place + 2) * ROW - element.clientHeight),
    );
    setTop(element.scrollTop);
  }, [place]);
  const first = Math.max(0, Math.floor(top / ROW) - SPARE_ROWS);
  const inSight = rows.slice(first, first + Math.ceil(screen.height / ROW) + 2 * SPARE_ROWS);
  return (
    <nav
      class="step-list"
      aria-label="Steps"
      ref={list}
      onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}
    >
      <div style={{ height: `${rows.length * ROW}px`, paddingTop: `${first * ROW}px`, '--row': `${ROW}px` }}>
        {inSight.map((row, offset) => {
          const key = first + offset;
          if ('step' in row)
            return <StepRow key={key} step={row.step} before={steps[row.step.index - 2]} isChosen={key === place} />;
          if ('subtask' in row)
            return (
              <h3 key={key} class="row" title={row.subtask}>
                <small>Subtask</small>
                <span>{row.subtask}</span>
              </h3>
            );
          return (
            <a key={key} class="row now" aria-current={key === place && 'step'} {...linkTo(undefined)}>
              Now <Badge status={row.now} />
            </a>
          );
        })}
      </div>
    </nav>
  );
}
