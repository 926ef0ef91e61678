import { describeAction } from '../contract/describe.js';
import type { PersonRequest, RunResult } from '../contract/run.js';
import type { Step } from '../contract/step.js';
import { cost, count, duration, oneLine } from '../contract/wording.js';

export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function stepText({ index, thought, actions, notes, calls, timing, usage, model }: Step): string {
  const ms = timing.predict + timing.act + timing.settle + timing.observe;
  const lines = [
    ...notes.map((note) => `note: ${oneLine(note, 300)}`),
    ...calls.flatMap(({ problem }) => (problem ? [`asked again: ${oneLine(problem, 200)}`] : [])),
    ...actions.map(
      (action) =>
        `${action.outcome.padEnd(7)} ${describeAction(action)}${action.detail ? `: ${oneLine(action.detail, 300)}` : ''}`,
    ),
    [
      duration(ms),
      model ?? 'no model',
      usage.modelCalls > 0 && `${usage.inputTokens + usage.outputTokens} tokens, ${cost(usage)}`,
    ]
      .filter(Boolean)
      .join(', '),
  ];
  return [`${String(index).padStart(3)}  ${oneLine(thought, 300)}`, ...lines.map((line) => `     ${line}`)].join('\n');
}

export function howToReply(id: string, { kind }: PersonRequest): string {
  return kind === 'question'
    ? `Reply with: steadyhand answer ${id} TEXT [--secret]`
    : `Reply with: steadyhand approve ${id}, or steadyhand deny ${id}`;
}

export function resultText(result: RunResult): string {
  const { id, status, reason, answer, output, steps, files, usage, activeMs, waiting } = result;
  return [
    `${id}: ${status} (${count(steps, 'step')}, ${duration(activeMs)} active, ${count(usage.modelCalls, 'model call')}, ${cost(usage)})`,
    reason,
    waiting && howToReply(id, waiting),
    answer && `Answer: ${answer}`,
    output !== null && output !== undefined && `Output: ${JSON.stringify(output, null, 2)}`,
    ...files.map(({ path, bytes }) => `File: ${path} (${bytes} bytes)`),
  ]
    .filter(Boolean)
    .join('\n');
}
