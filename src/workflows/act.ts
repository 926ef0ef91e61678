import type { Batch } from '../activities/step.js';
import type { Action, ActionResult } from '../contract/action.js';
import { clip, describeAction, describeElement } from '../contract/describe.js';
import { CHANGED, type Performance, type Screen, STOPPED } from '../contract/loop.js';
import type { Element } from '../contract/observation.js';
import { isControl, targetsOf, withTargets } from '../contract/targets.js';
import type { Run } from './context.js';
import { groundTargets, needsGrounding } from './ground.js';
import { askPerson, denial } from './people.js';
import { look, onDevice } from './session.js';
import { currentAgent, type Ending, nextKey, takeIn } from './state.js';
import { settle, type Turn } from './turn-state.js';

/** No signal arrives while a recipe's step is being decided. If that took longer, the step asks before it acts. */
const DEAF_MS = 20;

const LOST: ActionResult = {
  outcome: 'unknown',
  detail: 'The machine was lost during this step, so the action may or may not have taken effect.',
};

async function send(
  run: Run,
  turn: Turn,
  actions: Action[],
  approved?: Batch['approved'],
): Promise<Performance | undefined> {
  const { state, steering } = run;
  const { model, needs } = currentAgent(state);
  const { generation, screenId } = turn.screen;
  // A recipe's targets are judged on the live screen, so a page that loaded late does not void its step.
  const seen = { generation, screenId: model === null ? undefined : screenId };
  const isUnconfirmed = model === null && turn.step.timing.predict > DEAF_MS;
  const key = nextKey(state);
  const summary = clip(`Step ${turn.step.index}: ${actions.map(({ type }) => type).join(', ')}`, 150);
  const giveUp = (): undefined => settle(turn, LOST, actions.length);
  steering.acting = key;
  const performed = await onDevice(run, summary, (device, session) =>
    device.step({
      session: { isUnconfirmed, ...session },
      key,
      actions,
      seen,
      approved,
      needs,
      imageSize: turn.plan.imageSize,
    }),
  )
    .catch((error: unknown) => {
      giveUp();
      throw error;
    })
    .finally(() => {
      steering.acting = undefined;
    });
  if (!performed) return giveUp();
  takeIn(state, performed.look);
  turn.step.timing.act += performed.timing.act;
  turn.step.timing.settle += performed.timing.settle;
  for (const result of performed.results) settle(turn, result);
  return performed;
}

/** A rebuilt page has new refs. If it reads just as it did when the person was asked, their approval still holds. */
function reaim(turn: Turn, action: Action, asked: Screen, now: Screen, element: Element | undefined): Action {
  if (now.generation === asked.generation || now.fingerprint !== asked.fingerprint) return action;
  turn.screen = now;
  const [target, ...others] = targetsOf(action);
  if (!target || !('ref' in target) || !element) return action;
  const within = element.context?.split('\t').join(' ') || undefined;
  return withTargets(action, [{ role: element.role, name: element.name, within }, ...others]);
}

/** Puts the held action to a person, and sends it alone if they approve and its target is still the same. */
async function seekApproval(
  run: Run,
  turn: Turn,
  action: Action,
  { held, look: { screen } }: Performance,
): Promise<Ending | undefined> {
  const element = held?.element;
  const presses =
    element && (action.type === 'key' || action.type === 'type') ? `, which goes to ${describeElement(element)}` : '';
  const message = `Approve: ${describeAction({ ...action, element: held?.target })}${presses}${element ? '' : ' (its target could not be identified)'}`;
  const asked = await askPerson(run, { kind: 'approval', message, action, element });
  if ('ending' in asked) {
    settle(turn, { outcome: 'skipped', detail: 'It was never approved.', element });
    return asked.ending;
  }
  if (!asked.reply.approved) return settle(turn, { outcome: 'denied', detail: denial(asked.reply), element });
  const now = await look(run, { screenshot: true, tree: true });
  if (!now || run.steering.halted) return settle(turn, STOPPED);
  // The host compares the target. Where that says too little, the whole screen must be as it was.
  const isUnchanged =
    now.fingerprint === screen.fingerprint &&
    (element || targetsOf(action).length === 0 || now.screenshot === screen.screenshot);
  if ((asked.screenWasUsed || !element) && !isUnchanged) return settle(turn, { ...CHANGED, element });
  turn.isOver = asked.screenWasUsed;
  await send(run, turn, [reaim(turn, action, screen, now, held?.target)], { element });
  return undefined;
}

/** Sends the turn's next actions, up to the first that needs the workflow again. */
export async function actOnDevice(run: Run, turn: Turn): Promise<Ending | undefined> {
  const first = turn.step.actions.length;
  const [next] = turn.actions.slice(first);
  if (next && needsGrounding(next)) return groundTargets(run, turn, next);
  const end = turn.actions.findIndex((action, index) => index > first && (isControl(action) || needsGrounding(action)));
  const performed = await send(run, turn, turn.actions.slice(first, end < 0 ? undefined : end));
  const held = performed?.held && turn.actions[turn.step.actions.length];
  return held && performed && seekApproval(run, turn, held, performed);
}
