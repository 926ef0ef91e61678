import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { RunSummary } from '../../contract/run.js';
import { STATUSES } from '../../contract/status.js';
import { oneLine } from '../../contract/wording.js';
import { linkWith, setParameter } from './address.js';
import { get, runPath } from './api.js';
import { useLoad, useTitle } from './hooks.js';
import { Badge, Empty, Figures, Pending, Problem, Table, When } from './parts.js';

const REFRESH_MS = 1500;

interface Page {
  runs: RunSummary[];
  next: string | null;
}

function RunTable({ runs }: { runs: RunSummary[] }): VNode {
  return (
    <Table columns={['Status', 'Task', 'Model', 'Steps', 'Time', 'Cost', 'Started']}>
      {runs.map((run) => (
        <tr key={run.id}>
          <td class="status">
            <Badge status={run.status} />
          </td>
          <td class="task">
            <a href={`#${runPath(run.id)}`}>{oneLine(run.task, 300)}</a>
            <small>
              <code>{run.id}</code> {oneLine(run.waiting?.message ?? run.reason ?? run.answer ?? '', 300)}
            </small>
          </td>
          <Figures of={run} />
          <td class="started">
            <When at={run.createdAt} />
          </td>
        </tr>
      ))}
    </Table>
  );
}

function Filters({ query }: { query: URLSearchParams }): VNode {
  const [search, setSearch] = useState('');
  useLayoutEffect(() => setSearch(query.get('search') ?? ''), [query]);
  function filter(name: string, value: string): void {
    setParameter('before', undefined);
    setParameter(name, value);
  }
  return (
    <div class="filters">
      <input
        type="search"
        aria-label="Search"
        placeholder="Search by task, id or model"
        maxLength={200}
        value={search}
        onInput={({ currentTarget: { value } }) => {
          setSearch(value);
          filter('search', value);
        }}
      />
      <select
        aria-label="Status"
        value={query.get('status') ?? ''}
        onChange={({ currentTarget }) => filter('status', currentTarget.value)}
      >
        <option value="">Any status</option>
        {STATUSES.map((status) => (
          <option key={status}>{status}</option>
        ))}
      </select>
    </div>
  );
}

export function RunsPage({ query }: { query: URLSearchParams }): VNode {
  const page = useLoad(String(query), () => get<Page>(`/runs?${query}`), REFRESH_MS);
  // Asked for apart, since a run can wait for a day and be far down the list.
  const allWaiting =
    useLoad('waiting', () => get<Page>('/runs?status=waiting&limit=200'), REFRESH_MS).value?.runs ?? [];
  useTitle(allWaiting.length > 0 ? `(${allWaiting.length}) Runs` : 'Runs');
  if (!page.value) return <Pending problem={page.problem} />;
  const waiting = query.size > 0 ? [] : allWaiting;
  const runs = page.value.runs.filter(({ id }) => !waiting.some((run) => run.id === id));
  if (query.size === 0 && page.value.runs.length === 0) {
    return (
      <Empty title="No runs yet">
        <Problem text={page.problem} />
        <p>
          Start one here, or with <code>steadyhand run "your task"</code>.
        </p>
        <a class="button primary" href="#/new">
          Start a run
        </a>
      </Empty>
    );
  }
  return (
    <main class="page">
      <Problem text={page.problem} />
      {waiting.length > 0 && (
        <section class="needs-you">
          <h2>Waiting for you</h2>
          <RunTable runs={waiting} />
        </section>
      )}
      <header>
        <h1>Runs</h1>
        <Filters query={query} />
      </header>
      {runs.length > 0 ? (
        <RunTable runs={runs} />
      ) : (
        <Empty title={query.size > 0 ? 'No run matches' : 'No other runs'} />
      )}
      <nav class="pager">
        {query.has('before') && (
          <a class="button" href={linkWith('before', undefined)}>
            Newest
          </a>
        )}
        {page.value.next && (
          <a class="button" href={linkWith('before', page.value.next)}>
            Older
          </a>
        )}
      </nav>
    </main>
  );
}
