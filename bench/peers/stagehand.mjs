// Stagehand 4 has no agent loop and takes no base URL, so this calls act() in a loop with a model callback.
import { localBrowser, Stagehand } from '@browserbasehq/stagehand';

const { url, clicks, button, modelUrl, viewport, launch } = JSON.parse(process.argv[2]);

async function generate({ systemPrompt, messages }) {
  const request = { model: 'scripted', messages: [{ role: 'system', content: systemPrompt }, ...messages] };
  const response = await fetch(`${modelUrl}/chat/completions`, { method: 'POST', body: JSON.stringify(request) });
  const { content: text } = (await response.json()).choices[0].message;
  return {
    role: 'assistant',
    outputFormat: 'json_schema',
    content: { type: 'text', text },
    structuredContent: JSON.parse(text),
  };
}

const browser = await localBrowser.launch({ ...launch, viewport, headless: true });
const stagehand = await Stagehand.create({ browser, model: { generate } });
const [tab] = await browser.context.pages();
await tab.setViewportSize(viewport.width, viewport.height);
await tab.goto(url);
for (let left = clicks; left > 0; left--) await stagehand.act(`click ${button}`);
await stagehand.close();
await browser.close();
process.exit(0);
