import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { RunSummary } from '../../contract/run.js';
import { ContentOf, save } from './content.js';
import { useAttempt } from './hooks.js';
import { Json, Problem } from './parts.js';

function sizeOf(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** What the run has brought back, or why it ended. */
export function Outcome({
  run: { status, reason, answer, output, files, waiting },
}: {
  run: RunSummary;
}): VNode | null {
  const content = useContext(ContentOf);
  const { problem, attempt } = useAttempt();
  const words = [waiting ? null : reason, answer].filter(Boolean);
  const hasOutput = output !== null && output !== undefined;
  if (words.length === 0 && !hasOutput && files.length === 0) return null;
  return (
    <section class={`banner outcome ${waiting ? '' : status}`} aria-label="Result">
      {words.length > 0 && (
        <div>
          {words.map((text) => (
            <p key={text} class="message">
              {text}
            </p>
          ))}
        </div>
      )}
      {hasOutput &&
        (JSON.stringify(output).length > 100 ? <Json value={output} /> : <pre>{JSON.stringify(output)}</pre>)}
      <div class="buttons">
        {files.map((file, index) => {
          const nth = files.slice(0, index + 1).filter(({ name }) => name === file.name).length;
          return (
            <button
              key={index}
              type="button"
              onClick={() => attempt(async () => save(await content.file(file, nth), file.name))}
            >
              ↓ {file.name} <small>{sizeOf(file.bytes)}</small>
            </button>
          );
        })}
      </div>
      <Problem text={problem} />
    </section>
  );
}
