import type { EngineName, OptionsOf } from '../contract/engine.js';
import type { Engine, Grounder } from './engine.js';

/** Each is loaded on first use, so a run pays for no other engine's parser or tokenizer. */
const engines: { [Name in EngineName]: () => Promise<Engine<OptionsOf<Name>>> } = {
  dom: async () => (await import('./dom/index.js')).domEngine,
  'openai-cua': async () => (await import('./openai-cua/index.js')).openaiCuaEngine,
  'anthropic-cua': async () => (await import('./anthropic-cua/index.js')).anthropicCuaEngine,
  yutori: async () => (await import('./yutori/index.js')).yutoriEngine,
  'ui-tars': async () => (await import('./ui-tars/index.js')).uiTarsEngine,
  scalecua: async () => (await import('./scalecua/index.js')).scalecuaEngine,
  osworld: async () => (await import('./osworld/index.js')).osworldEngine,
  operate: async () => (await import('./operate/index.js')).operateEngine,
};

export async function loadEngine(name: EngineName | 'plan'): Promise<Engine> {
  return name === 'plan' ? (await import('./plan/index.js')).planEngine : engines[name]();
}

export async function loadGrounder(): Promise<Grounder> {
  return (await import('./scalecua/grounder.js')).grounder;
}
