import type { ActionOf } from '../contract/action.js';
import { STOPPED } from '../contract/loop.js';
import { caseOf } from './claim.js';
import type { Run } from './context.js';
import { askPerson, denial } from './people.js';
import { consulting } from './proxies.js';
import { look } from './session.js';
import { countCalls, type Ending, tell } from './state.js';
import { settle, type Turn } from './turn-state.js';

async function askModel(run: Run, turn: Turn, question: string): Promise<undefined> {
  const { state } = run;
  const screen = await look(run, { screenshot: true, tree: true });
  const answered =
    screen &&
    (await run.steering.unlessHalted(() =>
      consulting('Answer a question').answer({ ...caseOf(state, screen, turn.step), question }),
    ));
  if (!answered) return settle(turn, STOPPED);
  countCalls(state, answered.calls);
  return settle(
    turn,
    answered.text === undefined
      ? { outcome: 'failed', detail: 'Nobody could answer.' }
      : { outcome: 'ok', detail: answered.text },
  );
}

/** Sends the agent's question where the job says. The answer is the action's `detail`. */
export async function answerQuestion(run: Run, turn: Turn, { question }: ActionOf<'ask'>): Promise<Ending | undefined> {
  const { state } = run;
  // Whatever else the agent planned, it planned without the answer.
  turn.isOver = true;
  if (state.rules.questions === 'model') return askModel(run, turn, question);
  if (state.rules.questions === 'fail') {
    settle(turn, { outcome: 'failed', detail: 'This job has nobody to ask.' });
    return { status: 'failed', reason: `The agent had a question: ${question}` };
  }
  const url = state.lastUrl;
  const asked = await askPerson(run, { kind: 'question', message: question });
  if ('ending' in asked) return asked.ending;
  const { approved, sealed, text = 'Yes, go on.' } = asked.reply;
  if (!approved) return settle(turn, { outcome: 'denied', detail: denial(asked.reply) });
  if (!sealed || !state.session) return settle(turn, { outcome: 'ok', detail: text });
  const name = `answer-${turn.step.index}`;
  state.session.sealedAnswers.push({ name, text: sealed, url });
  tell(state, `The answer is secret. To enter it, type {{secret:${name}}} exactly so.`);
  return settle(turn, { outcome: 'ok', detail: `{{secret:${name}}}` });
}
