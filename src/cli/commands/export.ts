import { Command, Option } from 'commander';
import { EXPORT_FORMATS, type ExportFormat } from '../../client/export/formats.js';
import { type JsonFlag, openClient, print } from '../output.js';

export const exportCommand = new Command('export')
  .description('write a run out as a report, a trajectory or a video')
  .argument('<ID>')
  .addOption(new Option('--format <FORMAT>', 'what to write').choices(EXPORT_FORMATS).default('html'))
  .requiredOption('-o, --out <PATH>', 'a file for html and video, a folder for the others')
  .action(async (id: string, flags: JsonFlag & { format: ExportFormat; out: string }) => {
    const path = await (await openClient()).run(id).export(flags.format, flags.out);
    print(flags, { id, format: flags.format, path }, () => path);
  });
