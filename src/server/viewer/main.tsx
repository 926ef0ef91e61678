import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Report } from '../../client/export/html.js';
import { type Address, useAddress } from './address.js';
import { LOCKED_OUT, token } from './api.js';
import { BatchesPage, BatchPage } from './batch-pages.js';
import { NewRunPage } from './new-run-page.js';
import { Empty } from './parts.js';
import { remembered } from './remembered.js';
import { RunPage } from './run-page.js';
import { RunView } from './run-view.js';
import { RunsPage } from './runs-page.js';

const theme = remembered('theme');

function applyTheme(): void {
  document.documentElement.style.colorScheme = theme.get() ?? '';
}

function switchTheme(): void {
  const current = theme.get() ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  theme.set(current === 'dark' ? 'light' : 'dark');
  applyTheme();
}

/** Moves the token out of the address, where it would stay in the history and be copied with each link. */
function takeToken(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!given) return false;
  token.set(given);
  history.replaceState(null, '', '#/');
  return true;
}

function numberIn({ query }: Address, name: string): number | undefined {
  return Math.trunc(Number(query.get(name))) || undefined;
}

function Page({ address }: { address: Address }): VNode {
  const [section = 'runs', id] = address.path;
  if (section === 'runs')
    return id ? <RunPage key={id} id={id} step={numberIn(address, 'step')} /> : <RunsPage query={address.query} />;
  if (section === 'batches')
    return id ? <BatchPage key={id} id={id} from={numberIn(address, 'from') ?? 1} /> : <BatchesPage />;
  if (section === 'new') return <NewRunPage />;
  return (
    <Empty title="There is no such page">
      <a href="#/">All runs</a>
    </Empty>
  );
}

function App({ report }: { report: Report | undefined }): VNode {
  const address = useAddress();
  const [isLocked, setIsLocked] = useState(!report && !token.get());
  useEffect(() => addEventListener(LOCKED_OUT, () => setIsLocked(true)), []);
  const [section = 'runs'] = address.path;
  const hasMenu = !report && !isLocked;
  return (
    <>
      <nav class="top">
        <b class="brand">Steadyhand</b>
        {hasMenu && (
          <a href="#/" aria-current={section === 'runs' && 'page'}>
            Runs
          </a>
        )}
        {hasMenu && (
          <a href="#/batches" aria-current={section === 'batches' && 'page'}>
            Batches
          </a>
        )}
        <button
          type="button"
          class="quiet theme"
          aria-label="Switch between light and dark"
          title="Light or dark"
          onClick={switchTheme}
        />
        {hasMenu && (
          <a class="button" href="#/new">
            New run
          </a>
        )}
      </nav>
      {report && <RunView {...report} chosen={numberIn(address, 'step')} />}
      {hasMenu && <Page address={address} />}
      {isLocked && (
        <Empty title="This page needs the server's token">
          <p>
            Open the link that <code>steadyhand serve</code> printed. This browser then remembers it.
          </p>
        </Empty>
      )}
    </>
  );
}

const embedded = document.getElementById('report')?.textContent;
if (!embedded) {
  takeToken();
  addEventListener('hashchange', () => takeToken() && location.reload());
}
applyTheme();
render(<App report={embedded ? JSON.parse(embedded) : undefined} />, document.getElementById('app') ?? document.body);
