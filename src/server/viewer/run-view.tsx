import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Box } from '../../contract/geometry.js';
import type { Job } from '../../contract/job.js';
import type { RunSummary } from '../../contract/run.js';
import { hasEnded } from '../../contract/status.js';
import type { Step } from '../../contract/step.js';
import { duration } from '../../contract/wording.js';
import { currentAddress, setParameter } from './address.js';
import { batchPath } from './api.js';
import { useTitle } from './hooks.js';
import { Outcome } from './outcome.js';
import { Badge, Empty, Facts, Json, shortCost, Tabs, When } from './parts.js';
import { Screen, Stage } from './screen.js';
import { Elements, Replies, StepDetails } from './step-details.js';
import { StepList } from './step-list.js';
import { Strip } from './strip.js';

const VIEWS = ['Action', 'Before', 'After'] as const;
const PANELS = ['Step', 'Elements', 'Reply', 'Job'] as const;
const MOVES: Record<string, number> = {
  ArrowDown: 1,
  ArrowRight: 1,
  j: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
  k: -1,
  PageDown: 10,
  PageUp: -10,
  Home: -Infinity,
  End: Infinity,
};

interface Props {
  run: RunSummary;
  job: Job;
  steps: Step[];
  /** The step that the address names. */
  chosen: number | undefined;
  /** What an exported page lacks. `screen` takes the place of the present screenshot. */
  served?: { controls: ComponentChildren; banner: ComponentChildren; screen: ComponentChildren };
}

function useKeys(onKey: (key: string) => boolean): void {
  useLayoutEffect(() => {
    function pressed(event: KeyboardEvent): void {
      const isTaken =
        event.target instanceof Element && event.target.closest('input, textarea, select, [role=application]');
      if (!isTaken && !event.ctrlKey && !event.metaKey && !event.altKey && onKey(event.key)) event.preventDefault();
    }
    addEventListener('keydown', pressed);
    return () => removeEventListener('keydown', pressed);
  });
}

function Heading({ run, served }: Pick<Props, 'run' | 'served'>): VNode {
  const { inputTokens, outputTokens } = run.usage;
  return (
    <header class="run-heading">
      <div>
        <h1 title={run.task}>{run.task}</h1>
        <div class="run-facts">
          <Badge status={run.status} />
          <Facts
            facts={{
              Run: <code>{run.id}</code>,
              Batch: run.batch && (served ? <a href={`#${batchPath(run.batch)}`}>{run.batch}</a> : run.batch),
              Model: run.model ?? 'none',
              On: run.platform,
              Steps: run.steps,
              Active: duration(run.activeMs),
              Tokens: (inputTokens + outputTokens).toLocaleString(),
              Cost: shortCost(run.usage),
              Started: <When at={run.createdAt} />,
            }}
          />
        </div>
      </div>
      {served?.controls}
    </header>
  );
}

function NoSteps({ run }: { run: RunSummary }): VNode {
  if (run.pruned)
    return (
      <Empty title="This run has been pruned">
        <p>Its steps, screenshots and files are deleted.</p>
      </Empty>
    );
  if (hasEnded(run.status)) return <Empty title="The run ended before its first step" />;
  if (run.status !== 'queued') return <Empty title="The first step is under way" />;
  return (
    <Empty title="Waiting for a worker">
      <p>The run begins when a worker for {run.platform} has a free seat.</p>
    </Empty>
  );
}

export function RunView({ run, job, steps, chosen: asked, served }: Props): VNode {
  const [view, setView] = useState<(typeof VIEWS)[number]>('Action');
  const [panel, setPanel] = useState<(typeof PANELS)[number]>('Step');
  const [isFull, setIsFull] = useState(false);
  const [pointed, point] = useState<Box>();
  // A run that went well is read from its start, and any other from where it stopped.
  const [startsAtFirst] = useState(run.status === 'completed');
  useTitle(run.waiting ? `Waiting: ${run.id}` : run.id);

  const isOpen = !hasEnded(run.status);
  const step = steps[(asked ?? (startsAtFirst ? 1 : 0)) - 1] ?? steps.at(-1);
  const isNow = isOpen && (!step || asked !== step.index);
  const chosen = isNow ? undefined : step?.index;
  function move(by: number): void {
    // Keys can come faster than the page is drawn, so the address is what counts.
    const from = Number(currentAddress().query.get('step')) || (chosen ?? steps.length + 1);
    const to = Math.max(1, Math.min(from, steps.length + 1) + by);
    setParameter('step', to > steps.length && isOpen ? undefined : Math.min(to, steps.length));
  }
  useKeys((key) => {
    const [by, named] = [MOVES[key], VIEWS[Number(key) - 1]];
    if (by) move(by);
    if (named) setView(named);
    return Boolean(by ?? named);
  });

  function stage(): ComponentChildren {
    if (isNow && served?.screen) return served.screen;
    const held = isNow ? run.waiting : undefined;
    if (held?.size) {
      const actions = held.action && [{ ...held.action, element: held.element }];
      return (
        <Stage bar={<span class="url">{held.url}</span>}>
          <Screen image={held.screenshot} size={held.size} actions={actions} />
        </Stage>
      );
    }
    if (!step)
      return (
        <Stage bar={null}>
          <NoSteps run={run} />
        </Stage>
      );
    const shown = isNow ? 'After' : view;
    const next = steps[step.index];
    const isAfter = shown === 'After';
    const choose = (name: (typeof VIEWS)[number]): void => {
      setParameter('step', step.index);
      setView(name);
    };
    const bar = (
      <>
        <Tabs names={VIEWS} chosen={shown} choose={choose} />
        <span class="url">{isAfter ? next?.url : step.url}</span>
        <button
          type="button"
          class="quiet"
          aria-pressed={isFull}
          onClick={() => setIsFull(!isFull)}
          title="Show the screenshot at its own size"
        >
          1:1
        </button>
        <button
          type="button"
          class="quiet"
          aria-label="Previous step"
          title="Previous step (↑)"
          onClick={() => move(-1)}
        >
          ←
        </button>
        <button type="button" class="quiet" aria-label="Next step" title="Next step (↓)" onClick={() => move(1)}>
          →
        </button>
      </>
    );
    return (
      <Stage bar={bar} isFull={isFull}>
        <Screen
          image={isAfter ? (step.screenshotAfter ?? next?.screenshot) : step.screenshot}
          size={step.size}
          actions={shown === 'Action' ? step.actions : []}
          pointed={isAfter ? undefined : pointed}
        />
      </Stage>
    );
  }

  const Panel = panel === 'Job' ? undefined : { Step: StepDetails, Elements, Reply: Replies }[panel];
  return (
    <main class="run">
      <Heading run={run} served={served} />
      {served?.banner}
      <Outcome run={run} />
      {steps.length > 0 && <Strip steps={steps} chosen={chosen} />}
      <div class="workspace">
        <StepList steps={steps} chosen={chosen} now={isOpen ? run.status : undefined} />
        {stage()}
        <section class="details">
          <div class="toolbar">
            <Tabs names={step ? PANELS : PANELS.slice(-1)} chosen={step ? panel : 'Job'} choose={setPanel} />
          </div>
          <div class="panel" role="tabpanel">
            {Panel && step ? <Panel step={step} point={point} /> : <Json value={job} />}
          </div>
        </section>
      </div>
    </main>
  );
}
