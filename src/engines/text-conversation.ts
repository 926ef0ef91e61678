import type { ActionType, PerformedAction } from '../contract/action.js';
import { type Message, type Part, withLatestImages } from '../contract/message.js';
import { targetsOf, withTargets } from '../contract/targets.js';
import { paragraphs } from '../contract/wording.js';
import { scalePoint } from '../perception/coordinates.js';
import type { EngineSetup, Turn } from './engine.js';
import { feedback, recap, screenFacts } from './feedback.js';
import { describePair } from './text-view.js';
import { fence, UNTRUSTED_RULE } from './untrusted.js';

/** The most earlier turns that a conversation keeps. */
export const MAX_TURNS = 50;
export const OS_NAMES = { linux: 'Linux', macos: 'macOS', windows: 'Windows', android: 'Android' };
const ON_EVERY_DEVICE: ActionType[] = ['wait', 'ask', 'done', 'fail'];

/** For an engine that points by itself. */
export function refuseGrounder({ grounded, options }: EngineSetup): string | undefined {
  return grounded ? `The ${options.name} engine does not work with a grounder. Use engine: scalecua.` : undefined;
}

/** A model would learn wrong coordinates from results in the device's. They go as refs, which are printed unrounded. */
function inModelSpace(action: PerformedAction, { view, observation }: Turn): PerformedAction {
  if (view.space.width === observation.size.width && view.space.height === observation.size.height) return action;
  const targets = targetsOf(action).map((target) => {
    if (!('x' in target)) return target;
    const { x, y } = scalePoint(target, observation.size, view.space);
    return { ref: describePair(view, x, y) };
  });
  return withTargets(action, targets);
}

/** What the model must know besides the screen: how its last actions went, and what a screenshot does not show. */
export function situation(turn: Turn): string {
  const facts = screenFacts(turn.observation);
  const text = paragraphs(
    feedback({ ...turn, results: turn.results.map((action) => inModelSpace(action, turn)) }),
    facts.length > 0 && fence(facts.join('\n')),
  );
  // A user's template does not explain the fence.
  return paragraphs(text && turn.options.template !== undefined && UNTRUSTED_RULE, text);
}

/** The situation, after the run so far if this engine has no transcript of it. */
export function situationWithRecap(turn: Turn): string {
  return paragraphs(turn.transcript.length === 0 && recap(turn.log), situation(turn));
}

/** The last `turns` turns and the new message. Only the newest `images` screenshots stay in them. */
export function conversation(transcript: Message[], parts: Part[], turns: number, images = turns + 1): Message[] {
  const messages: Message[] = [...transcript, { role: 'user', parts }];
  const starts = messages.flatMap(({ role }, index) => (role === 'user' ? index : []));
  // A provider's own blocks are valid only in an unedited history, and providers refuse an empty message.
  const plain = (message: Message): Message =>
    message.role === 'assistant' ? { role: 'assistant', text: message.text.trim() || '(no reply)' } : message;
  return withLatestImages(messages.slice(starts.at(-turns - 1) ?? 0).map(plain), images);
}

export function describeDevice({ platform, abilities }: Pick<Turn, 'platform' | 'abilities'>): string {
  if (platform === 'android') return 'an Android phone';
  return `${platform === 'web' ? 'a web browser' : 'a desktop'} on ${OS_NAMES[abilities.os]}`;
}

/** The lines of a prompt whose actions the device can do, as a list. */
export function offered({ abilities }: Pick<Turn, 'abilities'>, lines: [ActionType, string][]): string {
  return lines
    .filter(([type]) => ON_EVERY_DEVICE.includes(type) || abilities.actions.includes(type))
    .map(([, line]) => `- ${line}`)
    .join('\n');
}
