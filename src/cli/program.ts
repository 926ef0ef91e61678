import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { messageOf, UsageError } from '../contract/errors.js';
import { packageFile } from '../local/package.js';
import { answerCommand } from './commands/answer.js';
import { batchCommand } from './commands/batch.js';
import { cancelCommand } from './commands/cancel.js';
import { doctorCommand } from './commands/doctor.js';
import { drainCommand } from './commands/drain.js';
import { exportCommand } from './commands/export.js';
import { historyCommand } from './commands/history.js';
import { listCommand } from './commands/list.js';
import { loginCommand } from './commands/login.js';
import { mcpCommand } from './commands/mcp.js';
import { pauseCommand } from './commands/pause.js';
import { pruneCommand } from './commands/prune.js';
import { recipeCommand } from './commands/recipe.js';
import { resumeCommand } from './commands/resume.js';
import { runCommand } from './commands/run.js';
import { serveCommand } from './commands/serve.js';
import { startCommand } from './commands/start.js';
import { statusCommand } from './commands/status.js';
import { stopCommand } from './commands/stop.js';
import { approveCommand, denyCommand } from './commands/verdict.js';
import { verifyCommand } from './commands/verify.js';
import { workerCommand } from './commands/worker.js';
import { exit, say } from './output.js';

const COMMANDS = [
  runCommand,
  resumeCommand,
  startCommand,
  workerCommand,
  drainCommand,
  listCommand,
  statusCommand,
  historyCommand,
  pauseCommand,
  cancelCommand,
  approveCommand,
  denyCommand,
  answerCommand,
  loginCommand,
  exportCommand,
  recipeCommand,
  batchCommand,
  verifyCommand,
  serveCommand,
  mcpCommand,
  doctorCommand,
  stopCommand,
  pruneCommand,
];

function program(): Command {
  const { version, description } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  const root = new Command('steadyhand').description(description).version(version).exitOverride();
  for (const command of COMMANDS) {
    root.addCommand(command.option('--json', 'print one JSON value on standard output').exitOverride());
  }
  return root;
}

async function exitCodeOfCommand(): Promise<number> {
  try {
    await program().parseAsync();
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    say(messageOf(error), 'red');
    return error instanceof UsageError ? 2 : 1;
  }
}

// A reader that has gone, as after `| head`, is no fault of the run's.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

// Nothing is left to do that a kill would not also be safe for, so there is no waiting for connections to close.
void exitCodeOfCommand().then(exit);
