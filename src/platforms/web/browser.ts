import type { Browser, LaunchOptions } from 'playwright-core';
import { ActionError, messageOf } from '../../contract/errors.js';
import { findChromium } from '../../local/chromium.js';
import { withDeviceEnv } from '../../local/device-env.js';
import type { ProcessIdentity } from '../../local/identity.js';
import { endProcess } from '../../local/lifecycle.js';
import { recordChild } from '../../local/strays.js';
import { ignore } from './doc.js';
import { Gate } from './gate.js';
import { resolverRules } from './policy.js';

/** Chromium heeds only the last such list, so this one repeats what Playwright needs turned off. */
const FEATURES_OFF = [
  // Playwright's control of pages depends on these.
  'AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,DestroyProfileOnBrowserClose,PaintHolding',
  'HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,ThirdPartyStoragePartitioning',
  // These call their vendor.
  'AimEnabled,AutofillServerCommunication,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints',
  'PreconnectToSearch,Translate',
  // Each of these starts a process that no session uses.
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess',
];
/** Playwright's own flags already turn off sync, updates, crash reports and background networking. */
const FLAGS = [
  `--disable-features=${FEATURES_OFF.join()}`,
  '--disable-smooth-scrolling',
  '--disable-domain-reliability',
  '--no-pings',
  '--disable-print-preview',
  '--mute-audio',
];
/** Without a graphics card, drawing straight into memory is faster and smaller than an emulated one. */
const HEADLESS_FLAGS = ['--disable-gpu'];

const FROZEN_SECONDS = 20;

export interface Connection {
  browser: Browser;
  gate: Gate;
}

export function firstLine(error: unknown): string {
  return (
    messageOf(error)
      .split('\n')[0]
      ?.replace(/^[\w.]+: (Error: )?/, '') ?? ''
  );
}

/** A frozen browser answers nothing and fails nothing. Ending it fails every call, and its sessions are rebuilt. */
function watched(browser: Browser, gate: Gate, child?: ProcessIdentity): Connection {
  // Ticks are counted and not time, which also passes while it is this process that stands still.
  let silentTicks = 0;
  const timer = setInterval(() => {
    if (silentTicks++ === 0) gate.ping().then(() => (silentTicks = 0), ignore);
    else if (silentTicks === FROZEN_SECONDS)
      (child ? endProcess(child, { atOnce: true }) : browser.close()).catch(ignore);
  }, 1000).unref();
  browser.on('disconnected', () => clearInterval(timer));
  return { browser, gate };
}

async function launch(headed: boolean, env: LaunchOptions['env']): Promise<Connection> {
  const [{ chromium }, executablePath] = await Promise.all([import('playwright-core'), findChromium()]);
  const options: LaunchOptions = {
    executablePath,
    env,
    headless: !headed,
    args: [...FLAGS, ...(headed ? [] : HEADLESS_FLAGS), ...resolverRules()],
    // The host decides what a signal means for its sessions.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  };
  const browser = await chromium
    .launch({ ...options, chromiumSandbox: process.getuid?.() !== 0 })
    .catch((error: unknown) => {
      // Many containers forbid the namespaces that the sandbox needs.
      if (/sandboxing failed|No usable sandbox|namespace/i.test(messageOf(error))) return chromium.launch(options);
      const noDisplay = /XServer|\$DISPLAY/.test(messageOf(error));
      throw new ActionError(
        `Chromium did not start: ${noDisplay ? 'a headed browser needs a display.' : firstLine(error)}`,
      );
    });
  const gate = await Gate.open(browser, false);
  return watched(browser, gate, await gate.browserPid().then(recordChild).catch(ignore));
}

export async function attach(address: string): Promise<Connection> {
  const { chromium } = await import('playwright-core');
  const browser = await chromium.connectOverCDP(address, { noDefaults: true }).catch((error: unknown) => {
    // The address of a hosted browser often holds its key.
    throw new ActionError(`Could not attach to the browser: ${firstLine(error).replaceAll(address, 'its address')}`);
  });
  // With no listener, Playwright would dismiss the dialogs of the user's own tabs.
  for (const context of browser.contexts()) context.on('dialog', ignore);
  return watched(browser, await Gate.open(browser, true));
}

const launched = new Map<string, Promise<Connection>>();

/** The browser that sessions share: one headless, and one for each display. One that has died is replaced. */
export async function sharedBrowser(headed: boolean, workerEnv?: Record<string, string>): Promise<Connection> {
  const env = headed ? withDeviceEnv(workerEnv) : undefined;
  const key = env ? `${env.DISPLAY} ${env.WAYLAND_DISPLAY}` : 'headless';
  const known = launched.get(key);
  const connection = await known?.catch(ignore);
  if (connection && (await connection.gate.isAlive())) return connection;
  connection?.browser.close().catch(ignore);
  const replacement = launched.get(key);
  if (replacement && replacement !== known) return replacement;
  const started = launch(headed, env);
  launched.set(key, started);
  return started;
}

export async function closeBrowsers(): Promise<void> {
  const all = [...launched.values()];
  launched.clear();
  await Promise.all(all.map(async (started) => (await started.catch(ignore))?.browser.close()));
}
