import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { fromForeignFormat } from '../../src/client/foreign-jobs.js';
import { ENGINE_NAMES } from '../../src/contract/engine.js';
import { UsageError } from '../../src/contract/errors.js';
import { jobFileSchema } from '../../src/contract/job.js';

const served = { engine_type: 'openai', model: 'tuned', base_url: 'http://127.0.0.1:8000/v1', api_key: 'sk-private' };
const jobOf = (document) => jobFileSchema.parse({ task: 'From the command line', ...fromForeignFormat(document) });

test('a native ScaleCUA agent', () => {
  const job = jobOf({ planner_model: { ...served, prompt_template: 'config/a.json', enable_thinking: false } });
  expect(job.engine).toEqual({ name: 'scalecua', prompt: resolve('config/a.json'), thinking: false });
  expect(job.model).toMatchObject({ provider: 'openai', name: 'tuned', baseUrl: served.base_url, temperature: 0 });
  expect(JSON.stringify(job)).not.toContain('sk-private');
});

test('a planner and a grounder, each with its template', () => {
  const job = jobOf({
    planner_model: { engine_type: 'anthropic', model: 'big', api_key: 'sk-private', base_url: null },
    ui_grounding_model: { ...served, prompt_template: 'tsconfig.json' },
  });
  expect(job.model.coordinates).toBeUndefined();
  expect(job.grounder).toMatchObject({ name: 'tuned', coordinates: { kind: 'smart-resize' } });
  expect(job.engine.grounderTemplate).toBe(readFileSync('tsconfig.json', 'utf8'));
  expect(JSON.stringify(job)).not.toContain('sk-private');
});

test.each([
  [{ grounding_width: 1920, grounding_height: 1080 }, { kind: 'smart-resize' }],
  [
    { smart_resize: true, max_pixels: 3_750_656 },
    { kind: 'smart-resize', maxPixels: 3_750_656 },
  ],
  [{ resize_corrds: false }, { kind: 'grid', width: 1000, height: 1000 }],
  [
    { resize_corrds: false, grounding_width: 1366, grounding_height: null },
    { kind: 'grid', width: 1366 },
  ],
  [
    { grounding_width: 1, grounding_height: 1 },
    { kind: 'grid', width: 1, height: 1 },
  ],
])('%j means %j', (keys, coordinates) => {
  expect(jobOf({ planner_model: { ...served, ...keys } }).model.coordinates).toEqual(coordinates);
});

test('an OSWorld task', () => {
  const config = [{ type: 'launch', parameters: { command: ['gedit'] } }];
  expect(fromForeignFormat({ id: 'a1', instruction: 'Write a note', config, evaluator: {} })).toEqual({
    task: 'Write a note',
    platform: 'osworld',
    engine: 'osworld',
    setup: { steps: config },
  });
  expect(jobOf({ instruction: 'Write a note', evaluator: {} }).setup).toBeUndefined();
});

test.each([
  [{ planner_model: { ...served, engine_type: 'other' } }, /engine_type/],
  [{ planner_model: served, ui_grounding_model: { ...served, prompt_template: 'none.json' } }, /none\.json/],
  [{ instruction: 'a', config: 'b' }, /OSWorld task.*config/s],
])('bad file %# names the cause', (document, cause) => {
  expect(() => fromForeignFormat(document)).toThrow(cause);
  expect(() => fromForeignFormat(document)).toThrow(UsageError);
});

test.each([[null], ['text'], [[]], [{ task: 'a' }], [{ instruction: 'a' }]])('%j is no foreign job', (document) => {
  expect(fromForeignFormat(document)).toBeUndefined();
});

test('every engine has a valid example job', () => {
  const jobs = readdirSync('configs/engines').map((name) =>
    jobFileSchema.parse(parse(readFileSync(`configs/engines/${name}`, 'utf8'))),
  );
  expect(new Set(jobs.map((job) => job.engine.name))).toEqual(new Set(ENGINE_NAMES));
});
