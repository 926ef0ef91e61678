// How each runtime is started, and how its model words "click the button" and "done".
import { fileURLToPath } from 'node:url';
import { CHROMIUM } from './scratch.mjs';
import { BUTTON, VIEWPORT } from './site.mjs';

const TASK = `Click "${BUTTON.name}" again and again.`;

export function steadyhandJob(url, clicks) {
  return { task: TASK, url, model: 'openai/scripted', verify: false, limits: { steps: clicks + 5 } };
}

function peer(name, reply) {
  const script = fileURLToPath(new URL(`../peers/${name}.mjs`, import.meta.url));
  const args = [
    '--no-sandbox',
    '--no-first-run',
    '--disable-quic',
    '--disable-sync',
    '--disable-background-networking',
    '--disable-component-update',
  ];
  const start = ({ node, env }, url, clicks) =>
    node(
      script,
      JSON.stringify({
        url,
        clicks,
        task: TASK,
        button: BUTTON.name,
        modelUrl: env.OPENAI_BASE_URL,
        viewport: VIEWPORT,
        launch: { executablePath: CHROMIUM, args },
      }),
    );
  return { reply, start };
}

const perMille = (x, y) => [Math.round((1000 * x) / VIEWPORT.width), Math.round((1000 * y) / VIEWPORT.height)];

export const RUNTIMES = {
  steadyhand: {
    start: ({ steadyhand, file }, url, clicks) =>
      steadyhand('run', '-f', file('job.json', steadyhandJob(url, clicks)), '--id', 'bench'),
    reply: (text, isDone) => {
      const ref = new RegExp(`button "${BUTTON.name}" \\[ref=(\\w+)`).exec(text)?.[1];
      return JSON.stringify({ thought: 'One more.', actions: [isDone ? { type: 'done' } : { type: 'click', ref }] });
    },
  },
  stagehand: peer('stagehand', (text) => {
    const elementId = new RegExp(`\\[([\\d-]+)\\] button: ${BUTTON.name}`).exec(text)?.[1];
    return JSON.stringify({
      action: { elementId, method: 'click', arguments: [], description: BUTTON.name },
      twoStep: false,
    });
  }),
  midscene: peer('midscene', (_, isDone) => {
    const locate = {
      prompt: BUTTON.name,
      bbox: [...perMille(BUTTON.x - 50, BUTTON.y - 20), ...perMille(BUTTON.x + 50, BUTTON.y + 20)],
    };
    const tap = `<log>One more</log><action-type>Tap</action-type><action-param-json>${JSON.stringify({ locate })}</action-param-json>`;
    return isDone ? '<complete success="true">Finished</complete>' : tap;
  }),
  magnitude: peer('magnitude', (_, isDone) => {
    const action = isDone
      ? { variant: 'task:done', evidence: 'Finished' }
      : { variant: 'mouse:click', x: BUTTON.x, y: BUTTON.y };
    return JSON.stringify({ reasoning: 'One more.', actions: [action] });
  }),
  playwright: peer('playwright', () => JSON.stringify(BUTTON)),
};
