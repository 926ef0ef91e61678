import { z } from 'zod';
import type { Action, ActionResult } from '../../src/contract/action.js';
import { engineSchema } from '../../src/contract/engine.js';
import { messageSchema } from '../../src/contract/message.js';
import { modelSchema } from '../../src/contract/model.js';
import { type Decision, type Engine, type Turn, UnusableReply } from '../../src/engines/engine.js';
import type { useModels } from '../models/harness.js';
import type { Scripted } from '../support/model-server.js';

export function setupOf(engine: unknown, model: unknown) {
  return {
    options: engineSchema.parse(engine),
    model: modelSchema.parse(model),
    platform: 'web' as const,
    grounded: false,
  };
}

/** Takes an engine through turns against the model server, with no device: the test says how each action went. */
export function converse(models: ReturnType<typeof useModels>, engine: Engine, options: unknown, model: unknown) {
  const setup = setupOf(options, model);
  const state: Pick<Turn, 'transcript' | 'results' | 'problem' | 'memory' | 'log'> = {
    transcript: [],
    results: [],
    memory: '',
    log: [],
  };
  const images = new Map<string, Turn['image']>();
  const talk = {
    screen: { size: { width: 1280, height: 720 }, url: 'https://shop.example/' } as Partial<Turn['observation']> &
      Pick<Turn['observation'], 'size'>,

    /** Each outcome is `ok` unless given. An unusable reply comes back as `problem`. */
    async turn(
      reply: Scripted,
      outcomes: ActionResult[] = [],
      extra: Partial<Turn> = {},
    ): Promise<Partial<Decision> & { actions: Action[]; problem?: string }> {
      const view = engine.view(setup, talk.screen.size, talk.screen.size);
      const key = JSON.stringify(view);
      if (!images.has(key)) images.set(key, await models.image(view.image, view.format));
      const turn: Turn = {
        ...setup,
        ...state,
        task: 'Buy tea',
        abilities: { actions: [], os: 'linux' },
        step: state.log.length + 1,
        isLastStep: false,
        observation: { version: 1, ...talk.screen },
        view,
        image: images.get(key),
        notes: [],
        ...extra,
      };
      const { request, keep = [] } = engine.prompt(turn);
      models.answer(reply);
      const answer = await models.call(model, request);
      // As after a crash, the next turn has only what the store kept.
      state.transcript = z.array(messageSchema).parse(JSON.parse(JSON.stringify([...keep, answer.message])));
      try {
        if (answer.stop !== 'end') throw new UnusableReply(answer.stop);
        const decision = engine.parse(answer, turn);
        state.results = decision.actions.map((action, index) => ({ ...action, outcome: 'ok', ...outcomes[index] }));
        state.problem = undefined;
        state.memory = decision.memory ?? state.memory;
        state.log = [...state.log, { index: turn.step, summary: decision.thought, results: [] }];
        return decision;
      } catch (error) {
        if (!(error instanceof UnusableReply)) throw error;
        Object.assign(state, { results: [], problem: error.message });
        return { actions: [], problem: error.message };
      }
    },
  };
  return talk;
}
