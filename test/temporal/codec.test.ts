import { statSync } from 'node:fs';
import { ApplicationFailure, defaultPayloadConverter } from '@temporalio/common';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { homePath } from '../../src/local/home.js';
import { packageFile } from '../../src/local/package.js';
import { sealedDataConverter } from '../../src/temporal/codec.js';
import { connectTemporal } from '../../src/temporal/connect.js';
import { stopEmbeddedServer } from '../../src/temporal/embedded.js';
import { scratchFolder, setEnv, startScript } from '../support/scratch.js';

const codecFor = (key?: string) => sealedDataConverter(key).payloadCodecs![0]!;
const codec = codecFor('a'.repeat(32));
const read = async (payload: object, reader = codec) =>
  defaultPayloadConverter.fromPayload((await reader.decode([payload]))[0]!);
const sealed = async (value: unknown, writer = codec) =>
  (await writer.encode([defaultPayloadConverter.toPayload(value)]))[0]!;

test('any value comes back as it was', async () => {
  const values = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.array(fc.integer()),
    fc.uint8Array(),
    fc.constant(undefined),
  );
  await fc.assert(
    fc.asyncProperty(values, async (value) => {
      expect(await read(await sealed(value))).toEqual(value);
    }),
    { seed: 1 },
  );
});

test('a plain, foreign, altered or cut payload reads as undefined', async () => {
  const { metadata, data } = await sealed('approve');
  const altered = [...data!.keys()].map((at) => data!.map((byte, index) => (index === at ? byte ^ 1 : byte)));
  const cut = [...data!.keys()].map((length) => data!.subarray(0, length));
  const payloads = [
    {},
    defaultPayloadConverter.toPayload('approve'),
    await sealed('approve', codecFor('b'.repeat(32))),
    ...[...altered, ...cut].map((bytes) => ({ metadata, data: bytes })),
  ];
  for (const payload of payloads) expect(await read(payload)).toBeUndefined();
});

test('a short key is refused', () => {
  expect(() => sealedDataConverter('hunter2')).toThrow('at least 32 characters');
});

test('commands that start at once agree on one private key', async () => {
  setEnv({ STEADYHAND_HOME: scratchFolder() });
  const source = `
    const { sealedDataConverter } = await load('temporal/codec');
    console.log();
    await new Promise((resolve) => process.stdin.resume().on('end', resolve));
    const payload = { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('7') };
    console.log((await sealedDataConverter().payloadCodecs[0].encode([payload]))[0].data.toString('hex'));`;
  const commands = Array.from({ length: 4 }, () => startScript(source));
  await Promise.all(commands.map((command) => command.nextLine()));
  for (const { child } of commands) child.stdin.end();
  for (const command of commands) {
    expect(await read({ data: Buffer.from(await command.nextLine(), 'hex') }, codecFor())).toBe(7);
  }
  expect(statSync(homePath('payload.key')).mode & 0o777).toBe(0o600);
});

test("a run's input and its workflow's failure are unreadable in the embedded server's history", async () => {
  setEnv({ STEADYHAND_HOME: scratchFolder() });
  onTestFinished(async () => {
    await stopEmbeddedServer();
  });
  const { client, connectionOptions, dataConverter, close } = await connectTemporal();
  onTestFinished(close);
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const connection = await NativeConnection.connect(connectionOptions);
  onTestFinished(() => connection.close());
  const workflowBundle = { codePath: packageFile('dist/workflows.bundle.js') };
  // The workflow fails with this message in turn, so both an activity's failure and its own are in the history.
  const activities = { begin: () => Promise.reject(ApplicationFailure.nonRetryable('A confidential reason')) };
  const worker = await Worker.create({ connection, dataConverter, workflowBundle, activities, taskQueue: 'q' });
  const job = { task: 'confidential' };
  const run = await client.workflow.start('agentRun', { workflowId: 'bad-job', taskQueue: 'q', args: [job] });
  const failure = await worker.runUntil(run.result().catch((error) => error));
  expect(failure.cause.message).toContain('confidential');
  const history = JSON.stringify(await run.fetchHistory(), function (name, value) {
    return this[name] instanceof Uint8Array ? Buffer.from(this[name]).toString() : value;
  });
  expect(history).not.toContain('confidential');
  expect(history).not.toContain(Buffer.from('{"task":"confidential').toString('base64'));
});
