// A Chat Completions endpoint that answers at once.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import sharp from 'sharp';
import { BAR, VIEWPORT } from './site.mjs';

function partsOf(messages) {
  const parts = messages.flatMap(({ content }) => content ?? []);
  return {
    text: parts.map((part) => (typeof part === 'string' ? part : (part.text ?? ''))).join('\n'),
    image: parts.findLast((part) => part.image_url)?.image_url.url,
  };
}

/** Whether the text or the newest image of a request shows fewer clicks than had been ordered. */
export async function isStale({ text, image }, ordered) {
  const inText = [...text.matchAll(/Tally: (\d+)/g)].at(-1)?.[1];
  if (inText !== undefined && Number(inText) < ordered) return true;
  if (!image) return false;
  const scaled = sharp(Buffer.from(image.split(',')[1], 'base64')).resize({ ...VIEWPORT, fit: 'fill' });
  const row = await scaled
    .extract({ left: 0, top: BAR.y, width: VIEWPORT.width, height: 1 })
    .greyscale()
    .raw()
    .toBuffer();
  return Math.round(row.filter((grey) => grey < 128).length / BAR.unit) !== ordered % BAR.period;
}

/** `answer({ text, image, at })` returns the reply's text. */
export async function startModel(answer) {
  const server = createServer(async (request, response) => {
    const at = Date.now();
    const { model, messages } = await json(request);
    const message = { role: 'assistant', content: await answer({ ...partsOf(messages), at }) };
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    const choices = [{ index: 0, finish_reason: 'stop', message }];
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ id: 'bench', object: 'chat.completion', created: 0, model, choices, usage }));
  });
  server.keepAliveTimeout = 600_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => (server.close(), server.closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, close };
}
