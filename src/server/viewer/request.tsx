import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PersonRequest } from '../../contract/run.js';
import { post, runPath } from './api.js';
import { useAttempt } from './hooks.js';
import { Problem, When } from './parts.js';

/** A request can take the place of another under the pointer. The second half of a double click must not approve it. */
const UNREAD_MS = 600;

const WORDS = {
  approval: { title: 'This action needs your approval', yes: 'Approve', no: 'Deny' },
  safety: { title: "The model's provider asks for a safety check", yes: 'Approve', no: 'Deny' },
  unknown: { title: 'The outcome of an action was lost', yes: 'Go on', no: 'End the run' },
  question: { title: 'The agent has a question', yes: 'Answer', no: 'Decline' },
};

export function Request({
  run,
  request,
  takeOver,
}: {
  run: string;
  request: PersonRequest;
  takeOver?(this: void): void;
}): VNode {
  const { isBusy, problem, attempt } = useAttempt();
  const [text, setText] = useState('');
  const [secret, setSecret] = useState(false);
  const [isNew, setIsNew] = useState(true);
  useEffect(() => {
    const timer = setTimeout(() => setIsNew(false), UNREAD_MS);
    return () => clearTimeout(timer);
  }, []);
  const { title, yes, no } = WORDS[request.kind];
  const isQuestion = request.kind === 'question';
  const send = (name: string, fields: object): void =>
    attempt(() => post(`${runPath(run)}/${name}`, { request: request.id, ...fields }));
  // What was typed as an answer may be a secret, and is no reason.
  const reason = (!isQuestion && text) || undefined;
  const isOff = isBusy || isNew;
  return (
    <form
      class="banner waiting request"
      onSubmit={(event) => {
        event.preventDefault();
        // Enter in the note's field approves nothing.
        if (isQuestion) send('answer', { text, secret });
      }}
    >
      <div>
        <h2>{title}</h2>
        <p class="message">{request.message.replace(/^Approve: /, '')}</p>
        <small>
          Step {request.step}. With no reply, the run ends at <When at={request.expiresAt} />.
        </small>
      </div>
      <div class="buttons">
        <input
          {...(secret ? { type: 'password' } : { type: 'text' })}
          aria-label={isQuestion ? 'Your answer' : 'A note for the agent'}
          placeholder={isQuestion ? 'Your answer' : 'Optional note for the agent'}
          autocomplete="off"
          required={isQuestion}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        {isQuestion && (
          <label class="check" title="The model gets a placeholder to type, and never sees the answer">
            <input
              type="checkbox"
              checked={secret}
              onChange={({ currentTarget }) => setSecret(currentTarget.checked)}
            />{' '}
            Secret
          </label>
        )}
        <button
          type={isQuestion ? 'submit' : 'button'}
          class="primary"
          disabled={isOff}
          onClick={() => isQuestion || send('approve', { reason })}
        >
          {yes}
        </button>
        <button type="button" class="danger" disabled={isOff} onClick={() => send('deny', { reason })}>
          {no}
        </button>
        {takeOver && (
          <button type="button" onClick={takeOver}>
            Use the screen
          </button>
        )}
      </div>
      <Problem text={problem} />
    </form>
  );
}
