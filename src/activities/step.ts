import { Context } from '@temporalio/activity';
import type { Action, ActionOf, ActionResult } from '../contract/action.js';
import { ActionError } from '../contract/errors.js';
import type { Size } from '../contract/geometry.js';
import { endsTurn, type Performance, type Session } from '../contract/loop.js';
import type { Element, Needs } from '../contract/observation.js';
import type { TakeoverView } from '../contract/steering.js';
import type { InputOf, OutputOf } from '../host/protocol.js';
import { fitWithin } from '../perception/coordinates.js';
import { cropImage, renderView } from '../perception/view.js';
import type { PlatformContext } from './context.js';
import { ACT_WITHIN_MS, Gate } from './gate.js';
import { inSession, observe } from './look.js';

const WAIT_SLICE_MS = 500;

export interface Batch {
  session: Session;
  /** Names the batch to the workflow. With an action's place in it, it is that action's id. */
  key: string;
  actions: Action[];
  seen: InputOf<'act'>['seen'];
  /** The first action has been approved. */
  approved?: { element?: Element };
  imageSize?: Size;
  /** For the look that follows. */
  needs: Needs;
}

async function wait({ ms }: ActionOf<'wait'>, gate: Gate): Promise<ActionResult> {
  for (const end = Date.now() + ms; Date.now() < end; ) {
    // Not `skipped`, which would end the batch: an earlier attempt may have sent what follows, and only the host knows.
    if ((await gate.deadline()) === 0) return { outcome: 'ok', detail: 'Cut short, since the run was stopped.' };
    await Context.current().sleep(Math.max(1, Math.min(WAIT_SLICE_MS, end - Date.now())));
  }
  return { outcome: 'ok' };
}

async function zoom(
  context: PlatformContext,
  { session, imageSize }: Batch,
  { region }: ActionOf<'zoom'>,
): Promise<ActionResult> {
  const request = {
    ...(await inSession(context, session)),
    needs: { screenshot: true, tree: false },
    since: session.events,
  };
  const { screenshot, size } = (await context.host.call('observe', request)).capture;
  if (!screenshot) throw new Error('The screen could not be captured.');
  try {
    const crop = await cropImage(screenshot, region, size);
    const fitted = fitWithin(crop, imageSize ?? crop);
    const { image } = await renderView(crop, { version: 1, size }, { image: fitted, space: fitted });
    return { outcome: 'ok', image: await context.store.run(session.run).putImage(image) };
  } catch (error) {
    if (error instanceof ActionError) return { outcome: 'failed', detail: error.message };
    throw error;
  }
}

async function perform(
  context: PlatformContext,
  batch: Batch,
  gate: Gate,
  action: Action,
  index: number,
): Promise<OutputOf<'act'>> {
  const startedAt = performance.now();
  if (action.type === 'wait' || action.type === 'zoom') {
    const result = action.type === 'wait' ? await wait(action, gate) : await zoom(context, batch, action);
    return { result, actMs: performance.now() - startedAt, settleMs: 0 };
  }
  const request = {
    ...(await inSession(context, batch.session)),
    id: `${batch.key}.${index}`,
    action,
    seen: batch.seen,
    approved: index === 0 ? batch.approved : undefined,
  };
  const ask = async (mayDefer: boolean): Promise<OutputOf<'act'>> =>
    context.host.call(
      'act',
      { ...request, mayDefer, deadline: await gate.deadline() },
      Context.current().cancellationSignal,
    );
  const acted = await ask(true);
  return 'deferred' in acted ? ask(false) : acted;
}

/** Performs a turn's actions and takes the next look. Run again, it gets from the host what became of each. */
export async function step(context: PlatformContext, batch: Batch): Promise<Performance> {
  const { session, needs } = batch;
  const gate = new Gate(context, session, batch.key);
  const results: ActionResult[] = [];
  const timing = { act: 0, settle: 0 };
  for (const [index, action] of batch.actions.entries()) {
    const acted = await perform(context, batch, gate, action, index);
    // A person is shown the screen, and the tree tells later whether it is still the same.
    if ('held' in acted)
      return {
        results,
        timing,
        ...acted,
        look: await observe(context, { session, needs: { screenshot: true, tree: true } }),
      };
    if ('deferred' in acted) throw new Error('The host deferred an action that it may not.');
    results.push(acted.result);
    timing.act += Math.round(acted.actMs);
    timing.settle += Math.round(acted.settleMs);
    if (endsTurn(acted.result)) break;
  }
  return { results, timing, look: await observe(context, { session, needs }) };
}

/** A person's input on the screen of a run that is paused or waiting. */
export async function takeOver(
  context: PlatformContext,
  { session, key, action }: { session: Session; key: string; action?: Action },
): Promise<TakeoverView> {
  const deadline = Context.current().info.scheduledTimestampMs + ACT_WITHIN_MS;
  const acted =
    action &&
    (await context.host.call('act', {
      ...(await inSession(context, session)),
      id: key,
      action,
      deadline,
      byPerson: true,
    }));
  const { screenshot, observation, size, url } = (
    await observe(context, { session, needs: { screenshot: true, tree: false } })
  ).screen;
  return { screenshot, observation, size, url, result: acted && 'result' in acted ? acted.result : undefined };
}
