import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadDotEnv } from '../../src/local/dot-env.js';
import { YamlFile } from '../../src/local/yaml-file.js';
import { scratchFolder, setEnv } from '../support/scratch.js';

test.each(['latin1', 'utf16le'] as const)(
  'a file in %s is refused, and not read with wrong letters',
  async (encoding) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'secrets.yaml'), 'portal: { value: Grüße }\n', encoding);
    writeFileSync(join(folder, '.env'), 'PORTAL_PASSWORD=Grüße\n', encoding);
    await expect(YamlFile.read(join(folder, 'secrets.yaml'), 'secrets file')).rejects.toThrow(
      'secrets.yaml is not UTF-8',
    );
    expect(() => loadDotEnv(folder)).toThrow('.env is not UTF-8');
  },
);

test('a folder named .env is passed over', () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, '.env'));
  expect(() => loadDotEnv(folder)).not.toThrow();
});

test.each(['\n', '\r\n', '\r'])('lines may end in %j, and may hold only spaces', async (end) => {
  const folder = scratchFolder();
  setEnv({ VLLM_BASE_URL: '' });
  writeFileSync(join(folder, '.env'), ['# Ours', '  ', 'VLLM_BASE_URL=http://127.0.0.1:8000'].join(end));
  writeFileSync(join(folder, 'job.yaml'), ['# Ours', '  ', 'approve: all'].join(end));
  loadDotEnv(folder);
  expect(process.env.VLLM_BASE_URL).toBe('http://127.0.0.1:8000');
  expect((await YamlFile.read(join(folder, 'job.yaml'), 'job file')).value()).toEqual({ approve: 'all' });
});
