// Defaults, but for the limit on planning cycles, which the clicks would exceed.
import { PlaywrightAgent } from '@midscene/web/playwright/agent';
import { chromium } from 'playwright';

const { url, clicks, task, modelUrl, viewport, launch } = JSON.parse(process.argv[2]);
const modelConfig = {
  MIDSCENE_MODEL_NAME: 'scripted',
  MIDSCENE_MODEL_FAMILY: 'qwen3-vl',
  MIDSCENE_MODEL_BASE_URL: modelUrl,
  MIDSCENE_MODEL_API_KEY: 'none',
};

const browser = await chromium.launch(launch);
const tab = await browser.newPage({ viewport });
await tab.goto(url);
await new PlaywrightAgent(tab, { modelConfig, replanningCycleLimit: 2 * clicks }).aiAct(task);
await browser.close();
process.exit(0);
