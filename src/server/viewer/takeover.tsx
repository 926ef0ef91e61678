import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Action } from '../../contract/action.js';
import { messageOf } from '../../contract/errors.js';
import type { Point } from '../../contract/geometry.js';
import type { Observation } from '../../contract/observation.js';
import type { RunSummary } from '../../contract/run.js';
import type { TakeoverView } from '../../contract/steering.js';
import { post, runPath } from './api.js';
import { useJson } from './content.js';
import { Empty, Problem } from './parts.js';
import { Screen, Stage } from './screen.js';
import { enqueue, gestureOf, keystrokeOf, pointOf } from './takeover-input.js';

const DOUBLE_CLICK_MS = 250;

interface Remote {
  view?: TakeoverView;
  problem?: string;
  isBusy: boolean;
  /** With no action, only looks. */
  send(this: void, action?: Action): void;
}

/** Sends a person's inputs one at a time, in order. */
function useRemote(id: string): Remote {
  const [state, setState] = useState<Omit<Remote, 'send'>>({ isBusy: false });
  const line = useRef({ queue: new Array<Action | undefined>(), isDraining: false }).current;
  async function drain(): Promise<void> {
    line.isDraining = true;
    setState(({ view }) => ({ view, isBusy: true }));
    try {
      while (line.queue.length > 0) {
        if (line.queue[0]?.type === 'click') await new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
        const action = line.queue.shift();
        const view = await post<TakeoverView>(`${runPath(id)}/take-over`, { action }).catch((error: unknown) => {
          // A look that came before the worker had paused is made good by the next.
          if (action || line.queue.length === 0) throw error;
        });
        if (view) setState({ view, isBusy: line.queue.length > 0 });
        if (view?.result && view.result.outcome !== 'ok') throw new Error(view.result.detail ?? view.result.outcome);
      }
    } catch (error) {
      // What was typed after a click that failed would land in the wrong place.
      line.queue.length = 0;
      setState(({ view }) => ({ view, isBusy: false, problem: messageOf(error) }));
    }
    line.isDraining = false;
  }
  function send(action?: Action): void {
    enqueue(line.queue, action);
    if (!line.isDraining) void drain();
  }
  return { ...state, send };
}

function Line({
  label,
  value,
  submit,
}: {
  label: string;
  value?: string;
  submit(this: void, text: string): void;
}): VNode {
  const [draft, setDraft] = useState<string>();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (draft) submit(draft);
        setDraft(undefined);
      }}
    >
      <input
        aria-label={label}
        placeholder={label}
        autocomplete="off"
        autocapitalize="off"
        value={draft ?? value ?? ''}
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
      />
    </form>
  );
}

function Surface({ view, isBusy, send }: Remote & { view: TakeoverView }): VNode {
  const pressed = useRef<Point | undefined>(undefined);
  const forward = (event: Event, action: Action | undefined): void => {
    if (!action) return;
    event.preventDefault();
    send(action);
  };
  return (
    <div
      class="surface"
      role="application"
      aria-label="The run's screen"
      aria-busy={isBusy}
      tabIndex={0}
      onMouseDown={(event) => {
        pressed.current = pointOf(event);
      }}
      onMouseUp={(event) => {
        const [from, to] = [pressed.current, pointOf(event)];
        pressed.current = undefined;
        forward(event, from && to && gestureOf(from, to, event));
      }}
      onContextMenu={(event) => event.preventDefault()}
      onWheel={(event) => {
        const target = pointOf(event);
        forward(event, target && { type: 'scroll', target, dx: event.deltaX, dy: event.deltaY, unit: 'pixel' });
      }}
      onKeyDown={(event) => (event.key === 'Escape' ? event.currentTarget.blur() : forward(event, keystrokeOf(event)))}
      onPaste={(event) => forward(event, { type: 'type', text: event.clipboardData?.getData('text') ?? '' })}
    >
      <Screen image={view.screenshot} size={view.size} />
    </div>
  );
}

/** The screen of a run that is paused or waiting, for a person to click and type on. */
export function Takeover({ run }: { run: RunSummary }): VNode {
  const remote = useRemote(run.id);
  const { view, problem, isBusy, send } = remote;
  const dialog = useJson<Observation>(view?.observation).value?.dialog;
  // Each look adds to the run's history, so there is one for each change of status and none by the clock.
  useEffect(() => send(), [run]);
  const button = (label: string, action?: Action): VNode => (
    <button type="button" onClick={() => send(action)}>
      {label}
    </button>
  );
  const scroll = (dy: number): Action => ({ type: 'scroll', dx: 0, dy, unit: 'page' });
  const bar = (
    <>
      {run.platform === 'web' && button('Back', { type: 'back' })}
      {run.platform === 'web' && (
        <Line label="Address" value={view?.url} submit={(url) => send({ type: 'navigate', url })} />
      )}
      {button('Look again')}
    </>
  );
  return (
    <Stage bar={bar}>
      {view ? (
        <div class="takeover">
          <Problem text={problem} />
          {dialog && (
            <div class="banner waiting buttons">
              <span>The page says: {dialog.message}</span>
              {button('Accept', { type: 'dialog', accept: true })}
              {button('Dismiss', { type: 'dialog', accept: false })}
            </div>
          )}
          <Surface {...remote} view={view} />
          <div class="buttons">
            <Line label="Text to type" submit={(text) => send({ type: 'type', text })} />
            {['Enter', 'Tab', 'Escape'].map((keys) => button(keys, { type: 'key', keys }))}
            {button('Scroll up', scroll(-0.7))}
            {button('Scroll down', scroll(0.7))}
          </div>
          <small>You have the screen: click, drag, scroll and type on it. Esc gives the keyboard back.</small>
        </div>
      ) : (
        <Empty title={isBusy ? 'Fetching the screen…' : 'The screen is not free yet'}>
          <p>It appears once the run has opened it and the action in flight has finished.</p>
          <small>{problem}</small>
        </Empty>
      )}
    </Stage>
  );
}
