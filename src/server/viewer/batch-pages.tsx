import type { VNode } from 'preact';
import type { BatchSummary, ModelSummary, RowResult } from '../../contract/batch.js';
import { ENDED_STATUSES, OPEN_STATUSES, STATUSES } from '../../contract/status.js';
import { NO_USAGE } from '../../contract/usage.js';
import { duration, oneLine } from '../../contract/wording.js';
import { linkWith } from './address.js';
import { batchPath, get, runPath } from './api.js';
import { useLoad, useTitle } from './hooks.js';
import { Badge, Empty, Facts, Figures, Pending, Problem, shortCost, Table, When } from './parts.js';

const REFRESH_MS = 2000;
const PAGE = 100;

function Progress({ batch: { counts } }: { batch: BatchSummary }): VNode {
  const present = [...ENDED_STATUSES, ...OPEN_STATUSES.toReversed()].filter((status) => counts[status] > 0);
  const label = present.map((status) => `${counts[status]} ${status}`).join(', ');
  return (
    <div class="bar" role="img" aria-label={label} title={label}>
      {present.map((status) => (
        <i key={status} class={status} style={{ flexGrow: counts[status] }} />
      ))}
    </div>
  );
}

export function BatchesPage(): VNode {
  const { value, problem } = useLoad('batches', () => get<{ batches: BatchSummary[] }>('/batches'), REFRESH_MS);
  useTitle('Batches');
  if (!value) return <Pending problem={problem} />;
  if (value.batches.length === 0) {
    return (
      <Empty title="No batches yet">
        <p>
          A batch does one run for each row of a file: <code>steadyhand batch -f job.yaml rows.csv</code>
        </p>
      </Empty>
    );
  }
  const batches = value.batches.toSorted((a, b) => Math.sign(b.counts.waiting) - Math.sign(a.counts.waiting));
  return (
    <main class="page">
      <Problem text={problem} />
      <header>
        <h1>Batches</h1>
      </header>
      <Table columns={['Status', 'Task', 'Model', 'Progress', 'Cost', 'Started']}>
        {batches.map((batch) => (
          <tr key={batch.id}>
            <td class="status">
              <Badge status={batch.status} />
            </td>
            <td class="task">
              <a href={`#${batchPath(batch.id)}`}>{oneLine(batch.task, 300)}</a>
              <small>
                <code>{batch.id}</code>{' '}
                {batch.counts.waiting > 0 ? `${batch.counts.waiting} waiting for you` : batch.reason}
              </small>
            </td>
            <td class="model">{batch.models.map(({ model }) => model ?? 'no model').join(', ')}</td>
            <td class="progress">
              {batch.ended} of {batch.total}
              <Progress batch={batch} />
            </td>
            <td class="cost">{shortCost(batch.usage)}</td>
            <td class="started">
              <When at={batch.createdAt} />
            </td>
          </tr>
        ))}
      </Table>
    </main>
  );
}

function Models({ models }: { models: ModelSummary[] }): VNode {
  return (
    <Table columns={['Model', 'Completed', 'Steps', 'Time', 'Cost']}>
      {models.map(({ model, completed, failed, errors, successRate, meanSteps, meanActiveMs, usd }) => (
        <tr key={model}>
          <td class="task">{model ?? 'no model'}</td>
          <td>
            {successRate !== null && <b>{Math.round(successRate * 100)}% </b>}({completed} completed, {failed} failed,{' '}
            {errors} in error)
          </td>
          <td class="steps">{meanSteps?.toFixed(1)}</td>
          <td class="time">{meanActiveMs !== null && duration(meanActiveMs)}</td>
          <td class="cost">{shortCost({ ...NO_USAGE, usd })}</td>
        </tr>
      ))}
    </Table>
  );
}

function Row({ row }: { row: RowResult }): VNode {
  const inputs = Object.entries(row.inputs).map(([name, value]) => `${name}: ${value}`);
  const title = oneLine(`${row.row}. ${inputs.join(', ') || row.key}`, 300);
  const remarks = [
    row.uncertain && 'An action may or may not have taken effect.',
    row.waiting?.message ?? row.reason ?? row.answer,
  ];
  return (
    <tr>
      <td class="status">
        <Badge status={row.status} />
      </td>
      <td class="task">
        {row.id ? <a href={`#${runPath(row.id)}`}>{title}</a> : <span>{title}</span>}
        <small>{oneLine(remarks.filter(Boolean).join(' '), 300)}</small>
      </td>
      <Figures of={row} />
    </tr>
  );
}

export function BatchPage({ id, from }: { id: string; from: number }): VNode {
  const { value, problem } = useLoad(
    `${id} ${from}`,
    () =>
      Promise.all([
        get<BatchSummary>(batchPath(id)),
        get<{ rows: RowResult[]; next: number | null }>(`${batchPath(id)}/rows?from=${from}&limit=${PAGE}`),
      ]),
    REFRESH_MS,
  );
  useTitle(id);
  if (!value) return <Pending problem={problem} />;
  const [batch, { rows, next }] = value;
  const waiting = batch.open.filter(({ status }) => status === 'waiting');
  const counts = Object.fromEntries(STATUSES.map((status) => [status, batch.counts[status] || undefined]));
  return (
    <main class="page">
      <Problem text={problem} />
      <header>
        <h1>
          {id} <Badge status={batch.status} />
        </h1>
      </header>
      <p>{oneLine(batch.task, 600)}</p>
      <Facts
        facts={{
          Runs: batch.total,
          ...counts,
          Cost: shortCost(batch.usage),
          Started: <When at={batch.createdAt} />,
        }}
      />
      <Progress batch={batch} />
      {batch.reason && <p>{batch.reason}</p>}
      {waiting.length > 0 && (
        <section class="needs-you">
          <h2>Waiting for you</h2>
          <div class="buttons">
            {waiting.map((run) => (
              <a key={run.id} class="button" href={`#${runPath(run.id)}`}>
                {run.id}
              </a>
            ))}
          </div>
        </section>
      )}
      {batch.models.length > 1 && <Models models={batch.models} />}
      <Table columns={['Status', 'Row', 'Model', 'Steps', 'Time', 'Cost']}>
        {rows.map((row) => (
          <Row key={row.index} row={row} />
        ))}
      </Table>
      <nav class="pager">
        {from > 1 && (
          <a class="button" href={linkWith('from', Math.max(1, from - PAGE))}>
            Previous
          </a>
        )}
        {next && (
          <a class="button" href={linkWith('from', next)}>
            Next
          </a>
        )}
      </nav>
    </main>
  );
}
