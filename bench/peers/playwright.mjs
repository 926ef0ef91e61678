// The least that an agent can do: look, ask, click. It waits for nothing and keeps nothing.
import { chromium } from 'playwright';

const { url, clicks, modelUrl, viewport, launch } = JSON.parse(process.argv[2]);

const browser = await chromium.launch(launch);
const tab = await browser.newPage({ viewport });
await tab.goto(url);
for (let left = clicks; left > 0; left--) {
  const image_url = { url: `data:image/jpeg;base64,${(await tab.screenshot({ type: 'jpeg' })).toString('base64')}` };
  const body = JSON.stringify({ messages: [{ role: 'user', content: [{ type: 'image_url', image_url }] }] });
  const { choices } = await (await fetch(`${modelUrl}/chat/completions`, { method: 'POST', body })).json();
  const { x, y } = JSON.parse(choices[0].message.content);
  await tab.mouse.click(x, y);
}
await tab.getByText(`Tally: ${clicks}`).waitFor();
await browser.close();
