import type { BatchHandle } from '../../client/batch-handle.js';
import type { Client } from '../../client/client.js';
import type { BatchSummary } from '../../contract/batch.js';
import { cost, duration, oneLine } from '../../contract/wording.js';
import { howToReply } from '../format.js';
import { say } from '../output.js';

const BAR_WIDTH = 20;
/** In a log, a line this often. */
const LINE_EVERY_MS = 10_000;

/** `done` rows have ended in the last `ms`. */
function progressText({ status, total, ended, counts, usage }: BatchSummary, done: number, ms: number): string {
  const filled = Math.floor((BAR_WIDTH * ended) / total);
  return [
    `[${'#'.repeat(filled).padEnd(BAR_WIDTH, '-')}] ${ended}/${total}`,
    status === 'paused' && 'paused',
    done > 0 && `${((done * 60_000) / ms).toFixed(1)} a minute`,
    done > 0 && ended < total && `${duration(((total - ended) * ms) / done)} left`,
    ended > counts.completed && `${ended - counts.completed} not completed`,
    counts.waiting > 0 && `${counts.waiting} waiting`,
    cost(usage),
  ]
    .filter(Boolean)
    .join(', ');
}

/** Shows a batch's progress, and each request for a person, until it ends. */
export async function followBatch(client: Client, batch: BatchHandle): Promise<void> {
  const { stderr } = process;
  const clearBar = (): boolean => stderr.isTTY && stderr.write('\r\u001b[K');
  const asked = new Map<string, string>();
  let start = { at: Date.now(), ended: Infinity };
  let shownAt = Date.now();
  let line = '';
  for await (const summary of batch.progress()) {
    // A retry counts its rows again.
    if (summary.ended < start.ended) start = { at: Date.now(), ended: summary.ended };
    clearBar();
    for (const { id } of summary.open.filter(({ status }) => status === 'waiting')) {
      const { waiting } = await client.run(id).status();
      if (!waiting || asked.get(id) === waiting.id) continue;
      asked.set(id, waiting.id);
      say(`${id} waits for a person. ${oneLine(waiting.message, 300)}`, 'yellow');
      say(howToReply(id, waiting), 'dim');
    }
    line = progressText(summary, summary.ended - start.ended, Date.now() - start.at);
    if (stderr.isTTY) stderr.write(line.slice(0, (stderr.columns || 80) - 1));
    else if (Date.now() - shownAt > LINE_EVERY_MS) {
      shownAt = Date.now();
      say(line);
    }
  }
  clearBar();
  say(line);
}
