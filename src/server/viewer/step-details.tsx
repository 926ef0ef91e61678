import type { VNode } from 'preact';
import type { PerformedAction } from '../../contract/action.js';
import { describeAction } from '../../contract/describe.js';
import type { Box } from '../../contract/geometry.js';
import type { ModelReply } from '../../contract/message.js';
import type { Observation } from '../../contract/observation.js';
import type { ModelCall, Step } from '../../contract/step.js';
import { duration } from '../../contract/wording.js';
import { useImage, useJson } from './content.js';
import { Empty, Facts, Json, Problem, shortCost, When } from './parts.js';
import { PHASES, PURPOSES, timeOf } from './step-facts.js';

interface StepProps {
  step: Step;
  /** Shows where something is on the screenshot. */
  point(this: void, box?: Box): void;
}

function Performed({ action, point }: { action: PerformedAction } & Pick<StepProps, 'point'>): VNode {
  const crop = useImage(action.image?.blob).value;
  return (
    <li onPointerEnter={() => point(action.element?.box)} onPointerLeave={() => point()}>
      <div>
        <code>{describeAction(action)}</code>
        {action.detail && <p class="detail">{action.detail}</p>}
        {crop && <img src={crop} alt="The region, enlarged" />}
      </div>
      <span class={`badge ${action.outcome}`}>{action.outcome}</span>
    </li>
  );
}

function Call({ call: { purpose, model, ms, usage, attempts, problem } }: { call: ModelCall }): VNode {
  return (
    <div class="call">
      <b>{PURPOSES[purpose]}</b> <code>{model}</code>
      <small>
        {duration(ms)} · {usage.inputTokens.toLocaleString()} in, {usage.outputTokens.toLocaleString()} out ·{' '}
        {shortCost(usage)}
      </small>
      {attempts > 1 && <p class="note">It took {attempts} attempts.</p>}
      {problem && <p class="note">The reply could not be used: {problem}</p>}
    </div>
  );
}

export function StepDetails({ step, point }: StepProps): VNode {
  return (
    <>
      <h2>
        Step {step.index}{' '}
        <small>
          {step.engine} · <When at={step.at} />
        </small>
      </h2>
      {step.subtask && <p class="detail">Subtask: {step.subtask}</p>}
      {step.notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {step.thought && <p class="thought">{step.thought}</p>}
      <h3>Actions</h3>
      <ol class="actions">
        {step.actions.map((action, index) => (
          <Performed key={index} action={action} point={point} />
        ))}
      </ol>
      <h3>
        Time <small>{duration(timeOf(step))}</small>
      </h3>
      <div class="bar">
        {PHASES.map((phase) => (
          <i key={phase} class={phase} style={{ flexGrow: step.timing[phase] }} />
        ))}
      </div>
      <ul class="legend">
        {PHASES.map((phase) => (
          <li key={phase} class={phase}>
            {phase} <b>{duration(step.timing[phase])}</b>
          </li>
        ))}
      </ul>
      {step.calls.length > 0 && <h3>Model calls</h3>}
      {step.calls.map((call) => (
        <Call key={call.reply} call={call} />
      ))}
    </>
  );
}

function Reply({ call }: { call: ModelCall }): VNode {
  const { value: reply, problem } = useJson<ModelReply>(call.reply);
  return (
    <section class="reply">
      <Call call={call} />
      <Problem text={problem} />
      {reply?.thinking && <p class="thought">{reply.thinking}</p>}
      {reply?.message.text && <pre>{reply.message.text}</pre>}
      {reply?.message.calls?.map(({ id, name, input }) => (
        <Json key={id} value={{ name, input }} />
      ))}
      {reply && (
        <details>
          <summary>The provider's response</summary>
          <Json value={reply.raw} />
        </details>
      )}
    </section>
  );
}

export function Replies({ step }: StepProps): VNode {
  if (step.calls.length === 0)
    return (
      <Empty title="No model was asked">
        <p>This step came from a recipe.</p>
      </Empty>
    );
  return (
    <>
      {step.calls.map((call) => (
        <Reply key={call.reply} call={call} />
      ))}
    </>
  );
}

export function Elements({ step, point }: StepProps): VNode {
  const { value: seen, problem } = useJson<Observation>(step.observation);
  if (!seen) return <Problem text={problem} />;
  const tabs = seen.tabs && seen.tabs.length > 1 ? seen.tabs.map(({ title }) => title).join(', ') : undefined;
  return (
    <>
      <Facts facts={{ Title: seen.title || undefined, Tabs: tabs, Dialog: seen.dialog?.message }} />
      {seen.cut && <p class="note">{seen.cut}</p>}
      {!seen.elements && (
        <Empty title="No elements">
          <p>The {step.engine} engine did not ask for them.</p>
        </Empty>
      )}
      <ul class="elements" onPointerLeave={() => point()}>
        {seen.elements?.map(({ role, name, ref, value, states = [], box }, index) => (
          <li
            key={index}
            class={ref && step.actions.some(({ element }) => element?.ref === ref) ? 'used' : undefined}
            onPointerEnter={() => point(box)}
          >
            <small>{ref}</small>
            <span>
              <b>{role}</b> {name} {value && <code>{value}</code>} <small>{states.join(', ')}</small>
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}
