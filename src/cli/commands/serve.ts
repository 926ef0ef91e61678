import { Command, InvalidArgumentError } from 'commander';
import { type JsonFlag, openClient, print, say } from '../output.js';
import { serveQueues, type SideWorkerFlags, withSideWorkerFlags } from '../worker-flags.js';

interface Flags extends SideWorkerFlags, JsonFlag {
  port: number;
  host: string;
  origin?: string[];
}

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number up to 65535.');
  return Number(text);
}

function origins(text: string, earlier: string[] = []): string[] {
  if (!/^https?:\/\/[^/?#@*]+\/?$/i.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError('An origin is a scheme and a host with no path, such as https://agents.example.');
  return [...earlier, new URL(text).origin];
}

export const serveCommand = withSideWorkerFlags(
  new Command('serve')
    .description('serve the viewer and the REST API, with workers')
    .option('--port <N>', 'where to listen; 0 takes a free port', port, 4790)
    .option('--host <ADDRESS>', 'the address to listen on, such as 0.0.0.0 in a container', '127.0.0.1')
    .option('--origin <URL>', 'where people reach it, if not on loopback; repeatable', origins),
).action(async (flags: Flags) => {
  const [client, { startServer }] = await Promise.all([openClient(), import('../../server/http.js')]);
  const warn = (message: string): void => say(message, 'yellow');
  const listening = await startServer(client, {
    host: flags.host,
    port: flags.port,
    origins: flags.origin ?? [],
    warn,
  });
  const stopped = new Promise((stop) => process.once('SIGINT', stop).once('SIGTERM', stop));
  await serveQueues(client, flags, stopped, () => {
    say('The viewer is at this link. Its token also opens the REST API, so keep it to yourself.');
    print(flags, listening, () => listening.link);
  });
});
