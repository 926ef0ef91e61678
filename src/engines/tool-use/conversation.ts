import type { Size } from '../../contract/geometry.js';
import { imagesOf, type Message, type ModelReply, type Part } from '../../contract/message.js';
import type { ProviderName } from '../../contract/model.js';
import { fitWithin, spaceFor } from '../../perception/coordinates.js';
import type { Decision, EngineSetup, Turn, View } from '../engine.js';
import { feedback, recap, screenFacts } from '../feedback.js';
import { fence, UNTRUSTED_RULE } from '../untrusted.js';
import { actionsOf, type CallReader, LOOK } from './calls.js';
import { ENDING_RULE, endingOf } from './ending.js';

/** Then the conversation starts afresh. That is rare enough for the cache, and far inside every context window. */
const MOST_IMAGES = 40;
const MEMORY_LENGTH = 8000;
const FACTS_HEADING = 'About the screen:\n';
const NOTE_LINE = /^[*\- ]{0,4}NOTE:\*{0,2}(.*)$/gm;

export function textParts(...texts: (string | false | undefined)[]): Part[] {
  return texts.flatMap((text) => (text ? [{ type: 'text', text }] : []));
}

export function screenshotOf({ image }: Pick<Turn, 'image'>): Part[] {
  return image ? [{ type: 'image', image }] : [];
}

export function userMessage(parts: Part[]): Message[] {
  return parts.length > 0 ? [{ role: 'user', parts }] : [];
}

/** The address, tabs and dialog, unless they are what the model was last told. */
export function changedFacts({ observation }: Pick<Turn, 'observation'>, transcript: Message[]): string {
  const lines = screenFacts(observation);
  const facts = lines.length > 0 ? FACTS_HEADING + fence(lines.join('\n')) : '';
  const told = transcript
    .flatMap((message) => (message.role === 'user' ? message.parts : []))
    .filter((part) => part.type === 'text')
    .findLast((part) => part.text.startsWith(FACTS_HEADING));
  return facts === told?.text ? '' : facts;
}

/** The first message of a conversation, which can come in the middle of a run. */
export function opening(turn: Turn, rules?: string): Message[] {
  const notes = turn.memory && `Your notes so far:\n${fence(turn.memory)}`;
  const texts = textParts(`Task: ${turn.task}`, rules, recap(turn.log), notes, feedback(turn), changedFacts(turn, []));
  return userMessage([...texts, ...screenshotOf(turn)]);
}

/** What follows a reply whose calls need no answer. */
export function followUp(turn: Turn): Message[] {
  return userMessage([...textParts(feedback(turn), changedFacts(turn, turn.transcript)), ...screenshotOf(turn)]);
}

/** An append-only transcript cannot drop old screenshots. So it goes on until it is full, and then starts afresh. */
export function continueOrRestart(turn: Turn, continued: () => Message[]): Message[] {
  const [first] = imagesOf(turn.transcript);
  // The screen's size is part of a tool's declaration, and old points mean nothing on a new one.
  if (first?.width !== turn.view.image.width || first.height !== turn.view.image.height) return opening(turn);
  const messages = continued();
  return imagesOf(messages).length > (turn.model.maxImages ?? MOST_IMAGES) ? opening(turn) : messages;
}

/** The screen in the device's own units where they fit `limit`, which is given for a landscape screen. */
export function pixelView({ model }: EngineSetup, screen: Size, limit: Size): View {
  const image = fitWithin(screen, screen.height > screen.width ? { width: limit.height, height: limit.width } : limit);
  return { image, space: spaceFor(model.coordinates ?? { kind: 'pixels' }, image), format: 'jpeg' };
}

export function refusePairing(
  { options, model, grounded }: EngineSetup,
  providers: ProviderName[],
): string | undefined {
  if (!providers.includes(model.provider))
    return `The ${options.name} engine needs a model from ${providers.join(' or ')}, not from ${model.provider}.`;
  return grounded ? `The ${options.name} engine finds its own targets. Remove the grounder.` : undefined;
}

/** It stays the same for a whole run, as caching and signed thinking require. */
export function systemPrompt({ options, platform, abilities }: Turn): string {
  const place =
    platform === 'web'
      ? `a web page in a browser on ${abilities.os}. Screenshots show the page alone: there is no address bar, and you are told the address and the tabs in text`
      : `the screen of a device that runs ${abilities.os}`;
  return (
    options.template ??
    `You carry out a task by operating ${place}.
You get a new screenshot after each reply, taken once the screen has settled. Send several actions at once when none depends on seeing the effect of another.
Check that each action had its effect before you go on.
In a long task the older part of this conversation is dropped. When you see a fact that you will need later, write it beside your tool call, on a line that starts with NOTE:
${UNTRUSTED_RULE}

${ENDING_RULE}`
  );
}

/** The calls of a reply as actions, or else its message as the run's ending. */
export function decide(
  { message, thinking }: ModelReply,
  { memory }: Pick<Turn, 'memory'>,
  read: CallReader,
): Decision {
  const { text, calls = [] } = message;
  const notes = [...`${thinking ?? ''}\n${text}`.matchAll(NOTE_LINE)].map(([, note = '']) => note.trim());
  const onlyNotes = text.trim() !== '' && text.replaceAll(NOTE_LINE, '').trim() === '';
  return {
    thought: calls.length > 0 ? text : '',
    actions: calls.length > 0 ? actionsOf(calls, read) : [onlyNotes ? LOOK : endingOf(text)],
    memory: [...new Set([...memory.split('\n'), ...notes])].filter(Boolean).join('\n').slice(-MEMORY_LENGTH),
  };
}
