import { Context } from '@temporalio/activity';
import { clip } from '../contract/describe.js';
import type { Look, Session } from '../contract/loop.js';
import type { Needs, Observation } from '../contract/observation.js';
import type { RunFile } from '../contract/run.js';
import type { InputOf, OutputOf, Secret } from '../host/protocol.js';
import { digest } from '../store/stored.js';
import type { StoredRun } from '../store/stored-run.js';
import type { PlatformContext } from './context.js';
import { loadJob } from './jobs.js';

export type InSession = Pick<InputOf<'observe'>, 'session' | 'secrets'>;

/** How every call names its session to the host. An answer given as a secret is bound to the site that asked for it. */
export async function inSession(context: PlatformContext, session: Session): Promise<InSession> {
  const { job, secrets } = await loadJob(context.store.run(session.run));
  const answers = session.sealedAnswers.map(
    ({ name, text, url = '' }): Secret => ({
      name,
      text,
      kind: 'sealed',
      sites: URL.canParse(url) ? [new URL(url).host] : [],
      platforms: [job.platform.name],
    }),
  );
  return { session: session.id, secrets: [...(await context.secrets(secrets)), ...answers] };
}

/** Copies the files among a session's events to the store. `since` is the number of the first event. */
export function keepFiles(
  run: StoredRun,
  session: string,
  events: OutputOf<'close'>['events'],
  since: number,
): Promise<RunFile[]> {
  return Promise.all(
    events.flatMap((event, index) =>
      'file' in event ? [run.saveFile(`${session.slice(0, 6)}-${since + index}`, event.file)] : [],
    ),
  );
}

function fingerprintOf({ url, tabs, dialog, elements, beyond, screenshot }: Observation): string {
  const content = elements?.map(({ role, name, value, states }) => [
    role,
    name,
    value,
    states?.filter((state) => state !== 'focused'),
  ]);
  return digest(JSON.stringify([url, tabs, dialog, beyond?.above, content?.length ? content : screenshot])).slice(
    0,
    16,
  );
}

export async function observe(
  context: PlatformContext,
  { session, needs }: { session: Session; needs: Needs },
): Promise<Look> {
  const startedAt = performance.now();
  const run = context.store.run(session.run);
  const request = { ...(await inSession(context, session)), needs, since: session.events };
  const { capture, generation, screenId, events } = await context.host.call(
    'observe',
    request,
    Context.current().cancellationSignal,
  );
  const screenshot = capture.screenshot && (await run.putImage(capture.screenshot));
  const observation: Observation = { ...capture, version: 1, screenshot };
  return {
    screen: {
      observation: await run.putJson(observation),
      screenshot: screenshot?.blob ?? null,
      size: capture.size,
      url: capture.url && clip(capture.url, 8000),
      generation,
      screenId,
      fingerprint: fingerprintOf(observation),
    },
    notes: events.flatMap((event) => ('note' in event ? [clip(event.note, 1000)] : [])).slice(-20),
    files: await keepFiles(run, session.id, events, session.events),
    events: session.events + events.length,
    ms: Math.round(performance.now() - startedAt),
  };
}
