import type { Action, ActionResult } from '../contract/action.js';
import { ActionError, messageOf } from '../contract/errors.js';
import { CHANGED, STOPPED } from '../contract/loop.js';
import { SECRET } from '../contract/placeholders.js';
import { type Device, DeviceLost, type PreparedAction } from '../platforms/device.js';
import { aim, hasRecordedTarget } from './aim.js';
import { heldElement, isSameElement, needsApproval } from './approval.js';
import type { Acted, InputOf, OutputOf } from './protocol.js';
import type { Session } from './session.js';

type Request = InputOf<'act'>;
type Ready = { device: Device; prepared: PreparedAction; secretText?: string };

const DEFER_AFTER_MS = 500;

const LOST = 'The session was lost while this action was under way, so it may or may not have taken effect.';
const REPLACED: ActionResult = { outcome: 'skipped', detail: 'The screen was replaced after this action was decided.' };

function sendsInput(action: Action): boolean {
  return action.type !== 'read' && action.type !== 'cursor';
}

/** Finds the target and makes every check, without sending any input. */
async function getReady(
  session: Session,
  device: Device,
  request: Request,
): Promise<Ready | ActionResult | Extract<OutputOf<'act'>, { held: object }>> {
  const { action, seen, approved, byPerson } = request;
  if (seen && seen.generation !== session.journal.generation) return REPLACED;
  const isReplaced = (): boolean => seen?.screenId !== undefined && seen.screenId !== device.screenId();
  if (isReplaced()) return REPLACED;
  const prepared = await aim(device, action, session.secrets);
  if (isReplaced()) return REPLACED;

  if (byPerson) {
    return {
      device,
      prepared,
      secretText: action.type === 'type' ? await session.secrets.unseal(action.text) : undefined,
    };
  }
  const hasSecret = action.type === 'type' && action.text.search(SECRET) >= 0;
  const fill = (): string | undefined => (hasSecret ? session.secrets.fill(action.text, prepared.frameUrl) : undefined);
  const element = session.secrets.maskAll(heldElement(prepared));
  if (approved && !isSameElement(approved.element, element)) return CHANGED;
  if (!approved && sendsInput(action) && needsApproval(session.spec.approve, action, prepared))
    return { held: { element, target: session.secrets.maskAll(prepared.element) } };
  return { device, prepared, secretText: fill() };
}

async function send(
  session: Session,
  { id, action, deadline }: Request,
  { device, prepared, secretText }: Ready,
): Promise<Omit<Acted, 'actMs'>> {
  const aimed = { element: prepared.element, endElement: prepared.endElement, point: prepared.point };
  const screenBefore = device.screenId();
  await session.checkpointed();
  if (sendsInput(action))
    await session.journal.intend(id, session.secrets.maskAll({ outcome: 'unknown', detail: LOST, ...aimed }));
  // Checked last of all, since this process can be frozen, or its disk stall, at any wait above.
  if (Date.now() > deadline) return { result: STOPPED, settleMs: 0 };
  try {
    const result = await prepared.perform(secretText).then(
      (detail): ActionResult => ({ outcome: 'ok', detail }),
      (error: unknown): ActionResult => {
        if (error instanceof ActionError) return { outcome: 'failed', detail: error.message };
        throw error;
      },
    );
    const performedAt = performance.now();
    if (sendsInput(action)) await device.settle();
    const settleMs = performance.now() - performedAt;
    session.checkpoint(device);
    const navigated = device.screenId() !== screenBefore || undefined;
    return { result: { ...result, ...aimed, navigated }, settleMs };
  } catch (error) {
    if (error instanceof DeviceLost) await session.dropDevice();
    const detail = `${LOST} (${messageOf(error)})`;
    return {
      result: { outcome: sendsInput(action) ? 'unknown' : 'failed', detail, ...aimed },
      settleMs: 0,
    };
  }
}

/** Performs an action at most once, however often it is asked for. */
export async function act(session: Session, request: Request, callerGone: AbortSignal): Promise<OutputOf<'act'>> {
  const { id, deadline } = request;
  const startedAt = performance.now();
  const record = (result: ActionResult, settleMs = 0): Acted => {
    const acted = {
      result: session.secrets.maskAll(result),
      actMs: performance.now() - startedAt - settleMs,
      settleMs,
    };
    session.journal.append({ id, acted });
    return acted;
  };

  const earlier = session.journal.lookUp(id);
  if (earlier) return earlier;
  if (Date.now() > deadline) return record(STOPPED);

  const ready = await session
    .withDevice((device) => getReady(session, device, request))
    .catch((error: unknown): ActionResult => {
      if (error instanceof ActionError) return { outcome: 'failed', detail: error.message };
      throw error;
    });
  if ('held' in ready) return ready;
  if ('outcome' in ready) return record(ready);
  // Finding the target takes time. With the worker gone, a pause or a cancel may have been sent that it never saw.
  callerGone.throwIfAborted();
  if (request.mayDefer && hasRecordedTarget(request.action) && performance.now() - startedAt > DEFER_AFTER_MS)
    return { deferred: true };
  const { result, settleMs } = await send(session, request, ready);
  return record(result, settleMs);
}
