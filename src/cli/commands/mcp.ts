import { Console } from 'node:console';
import { Command } from 'commander';
import { openClient } from '../output.js';
import { serveQueues, type SideWorkerFlags, withSideWorkerFlags } from '../worker-flags.js';

export const mcpCommand = withSideWorkerFlags(
  new Command('mcp')
    .description('serve MCP on standard input and output, with workers')
    .option('--allow-approve', 'let the client approve actions that are held for a person'),
).action(async (flags: SideWorkerFlags & { allowApprove?: boolean }) => {
  // Standard output is the protocol's, whatever a dependency may log.
  globalThis.console = new Console(process.stderr);
  const [client, { startMcpServer }] = await Promise.all([openClient(), import('../../server/mcp.js')]);
  const stopped = new Promise((stop) => {
    process.once('SIGINT', stop).once('SIGTERM', stop).stdin.once('end', stop);
  });
  await startMcpServer(client, flags.allowApprove === true);
  await serveQueues(client, flags, stopped);
});
