import { startBrowserAgent } from 'magnitude-core';

const { url, task, modelUrl, viewport, launch } = JSON.parse(process.argv[2]);
// Given arguments replace Magnitude's own two.
const args = [...launch.args, '--disable-gpu', '--disable-blink-features=AutomationControlled'];

const agent = await startBrowserAgent({
  url,
  telemetry: false,
  browser: { launchOptions: { ...launch, args, headless: true }, contextOptions: { viewport } },
  llm: { provider: 'openai-generic', options: { baseUrl: modelUrl, model: 'scripted', apiKey: 'none' } },
});
await agent.act(task);
await agent.stop();
process.exit(0);
