import { Command, Option } from 'commander';
import { EXPORT_FORMATS, type ExportFormat } from '../../client/export/formats.js';
import { type JsonFlag, openClient, print } from '../output.js';

export const exportCommand = new Command('export')
  .description('write a run out as a report, a trajectory or a video')
  .argument('<ID>')
  .addOption(new Option('--format <FORMAT>', 'by default html, or video for an .mp4 path').choices(EXPORT_FORMATS))
  .requiredOption('-o, --out <PATH>', 'a file for html and video, a folder for the others')
  .action(async (id: string, flags: JsonFlag & { format?: ExportFormat; out: string }) => {
    const format = flags.format ?? (/\.mp4$/i.test(flags.out) ? 'video' : 'html');
    const path = await (await openClient()).run(id).export(format, flags.out);
    print(flags, { id, format, path }, () => path);
  });
