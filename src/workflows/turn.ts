import type { Action, ActionResult, ControlAction } from '../contract/action.js';
import { clip, describeAction } from '../contract/describe.js';
import { CHANGED, endsTurn, type Plan, type Screen, STOPPED } from '../contract/loop.js';
import type { Step } from '../contract/step.js';
import { isControl } from '../contract/targets.js';
import { NO_USAGE, sumUsage } from '../contract/usage.js';
import { actOnDevice } from './act.js';
import { judgeClaim } from './claim.js';
import { addLatest, mirror, type Run } from './context.js';
import { askPerson, denial } from './people.js';
import { answerQuestion } from './question.js';
import { currentAgent, type Ending, type State } from './state.js';
import { settle, type Turn } from './turn-state.js';

type Author = Pick<Step, 'engine' | 'model'>;

function newStep(state: State, screen: Screen, { thought }: Plan, predictMs: number, { engine, model }: Author): Step {
  return {
    version: 1,
    index: ++state.result.steps,
    at: new Date().toISOString(),
    engine,
    model,
    thought,
    actions: [],
    notes: state.notes.splice(0),
    calls: [],
    usage: NO_USAGE,
    total: NO_USAGE,
    timing: { predict: predictMs, act: 0, settle: 0, observe: 0 },
    url: screen.url,
    size: screen.size,
    observation: screen.observation,
    screenshot: screen.screenshot,
    screenshotAfter: null,
    reply: state.calls.at(-1)?.reply ?? null,
    subtask: state.mind.subtask && clip(state.mind.subtask.task, 300),
  };
}

function record(run: Run, turn: Turn): void {
  const { state } = run;
  const { step, actions } = turn;
  const last = step.actions.at(-1);
  const detail =
    last?.outcome === 'ok' && last.navigated ? 'The screen was replaced before this action.' : 'Not reached.';
  settle(turn, { outcome: 'skipped', detail }, actions.length);
  step.calls = state.calls.splice(0);
  step.usage = sumUsage(step.calls.map(({ usage }) => usage));
  step.total = state.result.usage;
  step.timing.observe = state.observeMs;
  step.screenshotAfter = state.screen?.screenshot ?? null;
  state.observeMs = 0;
  state.result.activeMs += step.timing.act + step.timing.settle;
  state.mind.previous = step;
  addLatest(state, step);
  mirror(run);
}

async function control(run: Run, turn: Turn, action: ControlAction): Promise<Ending | undefined> {
  if (action.type === 'done') return judgeClaim(run, turn, action);
  if (action.type === 'ask') return answerQuestion(run, turn, action);
  if (action.type === 'fail') {
    settle(turn, { outcome: 'ok' });
    return { status: 'failed', reason: action.reason, ofTask: true };
  }
  const canDelegate = currentAgent(run.state).engine === 'plan';
  if (canDelegate) run.state.subtasks.push(action);
  settle(turn, canDelegate ? { outcome: 'ok' } : { outcome: 'failed', detail: 'Only a planner has subtasks.' });
  return undefined;
}

async function performAll(run: Run, turn: Turn): Promise<Ending | undefined> {
  const { step, actions, plan } = turn;
  if (plan.safetyCheck) {
    const asked = await askPerson(run, {
      kind: 'safety',
      message: `The provider warns: ${plan.safetyCheck}`,
      action: actions[0],
    });
    const refusal: ActionResult = {
      outcome: 'denied',
      detail: 'ending' in asked ? 'Nobody accepted the safety check.' : denial(asked.reply),
    };
    if ('ending' in asked || !asked.reply.approved) settle(turn, refusal, actions.length);
    if ('ending' in asked) return asked.ending;
    if (asked.screenWasUsed) settle(turn, CHANGED, actions.length);
  }
  for (let next: Action | undefined; (next = actions[step.actions.length]); ) {
    const last = step.actions.at(-1);
    if (turn.isOver || (last && endsTurn(last))) break;
    const ending = run.steering.halted
      ? settle(turn, STOPPED)
      : isControl(next)
        ? await control(run, turn, next)
        : await actOnDevice(run, turn);
    if (ending) return ending;
  }
  return undefined;
}

/** The runtime never resends an action whose outcome was lost, but a model that sees a blank form might. */
async function afterUnknown(run: Run, action: Action): Promise<Ending | undefined> {
  const { onUnknown } = run.state.rules;
  const message = `It is not known whether this took effect: ${describeAction(action)}.`;
  if (onUnknown === 'continue') return undefined;
  if (onUnknown === 'fail') return { status: 'failed', reason: message };
  const asked = await askPerson(run, { kind: 'unknown', message, action });
  if ('ending' in asked) return asked.ending;
  if (!asked.reply.approved) return { status: 'failed', reason: `${message} ${denial(asked.reply)}` };
  if (asked.reply.text)
    run.state.notes.push(`A person has checked the action whose outcome was unknown, and says: ${asked.reply.text}`);
  return undefined;
}

/** Carries out a plan as one step. However that goes, the step is recorded with a result for each action. */
export async function takeTurn(
  run: Run,
  screen: Screen,
  plan: Plan,
  predictMs: number,
  author: Author = currentAgent(run.state),
): Promise<Ending | undefined> {
  const { state } = run;
  const { subtask } = state.mind;
  if (subtask) subtask.findings = plan.partialAnswer ?? subtask.findings;
  else state.result.answer = plan.partialAnswer ?? state.result.answer;
  const turn: Turn = {
    plan,
    screen,
    actions: [...plan.actions],
    step: newStep(state, screen, plan, predictMs, author),
  };
  const ending = await performAll(run, turn).finally(() => record(run, turn));
  const unknown = turn.step.actions.find(({ outcome }) => outcome === 'unknown');
  return ending ?? (unknown && afterUnknown(run, unknown));
}
