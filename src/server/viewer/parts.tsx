import type { ComponentChildren, VNode } from 'preact';
import type { Status } from '../../contract/status.js';
import type { Usage } from '../../contract/step.js';
import { cost, duration } from '../../contract/wording.js';

export function Badge({ status }: { status: Status }): VNode {
  return <span class={`badge ${status}`}>{status}</span>;
}

export function Problem({ text }: { text: string | undefined }): VNode | null {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Stands in for a page that has nothing to show yet. */
export function Pending({ problem }: { problem: string | undefined }): VNode {
  if (!problem) return <p class="loading">Loading…</p>;
  return (
    <Empty title="This cannot be shown">
      <Problem text={problem} />
      <a href="#/">All runs</a>
    </Empty>
  );
}

export function When({ at }: { at: string }): VNode {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString(undefined, {
    hour: 'numeric',
    minute: '2-digit',
    ...(!isToday && { month: 'short', day: 'numeric' }),
  });
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {text}
    </time>
  );
}

export function shortCost(usage: Usage): string {
  return usage.usd === null ? 'unpriced' : cost(usage);
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value !== undefined &&
          value !== null && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Json({ value }: { value: unknown }): VNode {
  return <pre>{JSON.stringify(value, null, 2)}</pre>;
}

export function Tabs<Name extends string>(props: {
  names: readonly Name[];
  chosen: Name;
  choose(this: void, name: NoInfer<Name>): void;
}): VNode {
  return (
    <div class="tabs" role="tablist">
      {props.names.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === props.chosen}
          onClick={() => props.choose(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

/** A table whose rows each lead somewhere. At phone width a row becomes a card. */
export function Table({ columns, children }: { columns: string[]; children: ComponentChildren }): VNode {
  return (
    <table class="list">
      <thead>
        <tr>
          {columns.map((name) => (
            <th key={name} class={name.toLowerCase()}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

/** The cells that runs and a batch's rows have in common. */
export function Figures({
  of,
}: {
  of: { model: string | null; steps: number; activeMs: number; usage: Usage };
}): VNode {
  return (
    <>
      <td class="model" title={of.model ?? undefined}>
        {of.model ?? 'no model'}
      </td>
      <td class="steps">{of.steps}</td>
      <td class="time">{duration(of.activeMs)}</td>
      <td class="cost">{shortCost(of.usage)}</td>
    </>
  );
}
