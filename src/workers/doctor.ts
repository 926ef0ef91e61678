import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { usableModel } from '../activities/admit.js';
import { messageOf } from '../contract/errors.js';
import { ocrProblem } from '../host/optional.js';
import { findChromium } from '../local/chromium.js';
import { homePath } from '../local/home.js';
import { findOnPath } from '../local/programs.js';
import { findTemporalCli } from '../temporal/binary.js';
import { chosenCluster } from '../temporal/settings.js';
import type { Backing } from './options.js';

export interface Finding {
  name: string;
  ok: boolean;
  /** Some jobs need it, or it is fetched on first use. */
  optional: boolean;
  detail: string;
}

function lacking(advice: string): never {
  throw new Error(advice);
}

function program(name: string, advice: string): () => string {
  return () => findOnPath(name) ?? lacking(advice);
}

/** Looks at everything that a run may need, and starts or installs nothing. */
export function examine(connect: () => Promise<Backing>): Promise<Finding[]> {
  const client = connect();
  const required = {
    home: () => homePath(),
    store: async () => {
      const { backend } = (await client).store;
      await backend.write('doctor', '');
      await backend.remove('doctor');
      return backend.locate('runs');
    },
    temporal: async () => {
      if (await chosenCluster()) return (await (await client).temporal()).connectionOptions.address ?? '';
      return `embedded, ${findTemporalCli() ?? 'fetched on first use (or set STEADYHAND_TEMPORAL_CLI)'}`;
    },
    chromium: findChromium,
  };
  const optional = {
    model: () => usableModel(process.env),
    ffmpeg: program('ffmpeg', 'For recordings and video exports: apt install ffmpeg'),
    fonts: () =>
      findOnPath('fc-list') && execFileSync('fc-list', [':lang=zh']).length > 0
        ? 'Chinese, Japanese and Korean can be drawn'
        : lacking(
            'Without them, CJK text and emoji show as boxes in screenshots: apt install fonts-noto-cjk fonts-noto-color-emoji',
          ),
    desktop: () => {
      try {
        return createRequire(import.meta.url).resolve('@nut-tree-fork/nut-js');
      } catch {
        return lacking('For the desktop platform: npm install @nut-tree-fork/nut-js @crowecawcaw/xa11y x11');
      }
    },
    'virtual displays': program('Xvfb', 'For --device virtual: apt install xvfb openbox dbus at-spi2-core'),
    android: program('adb', 'For the android platform: apt install adb'),
    ocr: async () => {
      const problem = await ocrProblem();
      return problem ? lacking(problem) : 'installed';
    },
  };
  return Promise.all(
    Object.entries({ ...required, ...optional }).map(async ([name, look]) => {
      const finding = { name, optional: name in optional };
      try {
        return { ...finding, ok: true, detail: await look() };
      } catch (error) {
        return { ...finding, ok: false, detail: messageOf(error) };
      }
    }),
  );
}
