import { Context } from '@temporalio/activity';
import { z } from 'zod';
import type { Session } from '../contract/loop.js';
import { type RunFile, runFileSchema } from '../contract/run.js';
import type { SessionSpec } from '../host/protocol.js';
import { digest } from '../store/stored.js';
import type { PlatformContext } from './context.js';
import { loadJob } from './jobs.js';
import { inSession, keepFiles } from './look.js';

const lastFilesSchema = z.object({ version: z.literal(1), files: z.array(runFileSchema) });

interface Opening {
  run: string;
  /** Differs for each session of the run. */
  key: string;
  /** The run lost an earlier session, and goes on from here. Its set-up is not repeated. */
  resumeAt?: { url?: string };
}

async function sessionsOf({ host, settings }: PlatformContext, run: string): Promise<SessionSpec[]> {
  return (await host.sessions()).filter((spec) => spec.run === run && spec.cluster === settings.cluster);
}

export async function open(context: PlatformContext, { key, resumeAt, ...opening }: Opening): Promise<Session> {
  const { host, settings, lostAfterMs } = context;
  const run = context.store.run(opening.run);
  const { job, secrets: named } = await loadJob(run);
  const askedAt = Context.current().info.scheduledTimestampMs;
  const id = digest(`${run.id}/${key}`).slice(0, 16);
  const [secrets, uploads] = await Promise.all([
    context.secrets(named),
    Promise.all(job.files.map(async ({ name, blob }) => ({ name, bytes: await run.blob(blob) }))),
  ]);
  for (const earlier of await sessionsOf(context, run.id)) {
    if (earlier.id !== id) await context.release(earlier);
  }
  return context.seat(id, job.platform.name, Context.current().cancellationSignal, async (address) => {
    const { platform, allow, approve, profile, record } = job;
    const start = resumeAt
      ? { url: resumeAt.url?.startsWith('http') ? resumeAt.url : job.url }
      : { url: job.url, setup: job.setup };
    const names = uploads.map(({ name }) => name);
    const spec = {
      version: 1,
      id,
      run: run.id,
      address,
      askedAt,
      uploads: names,
      platform,
      allow,
      approve,
      profile,
      record,
      ...settings,
      ...start,
    } as const;
    try {
      const opened = await host.call('open', { spec, secrets, uploads });
      return { run: run.id, id, queue: settings.queue, lostAfterMs, askedAt, events: 0, sealedAnswers: [], ...opened };
    } catch (error) {
      await context.release(spec);
      throw error;
    }
  });
}

export async function check(
  context: PlatformContext,
  { session, files }: { session: Session; files: string[] },
): Promise<{ problem?: string }> {
  const { job } = await loadJob(context.store.run(session.run));
  return context.host.call('check', { ...(await inSession(context, session)), check: job.check ?? {}, files });
}

/** Ends whatever sessions the run has here, and returns the files that came after its last look. */
export async function close(
  context: PlatformContext,
  { run, session }: { run: string; session?: Session },
): Promise<RunFile[]> {
  const stored = context.store.run(run);
  const key = `close/${session?.id}`;
  let files: RunFile[] | undefined;
  for (const spec of await sessionsOf(context, run)) {
    if (spec.id === session?.id) {
      const { events } = await context.host.call('close', { session: spec.id, since: session.events });
      files = await keepFiles(stored, spec.id, events, session.events);
      // A retry finds no session to ask.
      if (files.length > 0) await stored.saveReply(key, { version: 1, files });
    }
    await context.release(spec);
  }
  return files ?? (await stored.findJson(stored.replyId(key), lastFilesSchema))?.files ?? [];
}
