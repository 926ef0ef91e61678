import { Command } from 'commander';
import { table } from '../format.js';
import { type JsonFlag, openClient, print } from '../output.js';

export const doctorCommand = new Command('doctor')
  .description('say what is missing and how to get it')
  .action(async (flags: JsonFlag) => {
    const findings = await (await import('../../workers/doctor.js')).examine(openClient);
    const ok = findings.every((finding) => finding.ok || finding.optional);
    const mark = (finding: (typeof findings)[number]): string =>
      finding.ok ? 'ok' : finding.optional ? 'optional' : 'MISSING';
    print(flags, { ok, findings }, () =>
      table(findings.map((finding) => [mark(finding), finding.name, finding.detail])),
    );
    process.exitCode = ok ? 0 : 1;
  });
