import { execFileSync } from 'node:child_process';

/** The time of each frame of a video, in seconds, and its mean red, green and blue. */
export function framesOf(path: string) {
  const times = execFileSync('ffprobe', ['-v', 'error', '-show_entries', 'packet=pts_time', '-of', 'csv=p=0', path]);
  const shrink = '-vf scale=1:1 -fps_mode passthrough -f rawvideo -pix_fmt rgb24 -'.split(' ');
  const colours = execFileSync('ffmpeg', ['-v', 'fatal', '-i', path, ...shrink]);
  return (String(times).match(/^[\d.]+/gm) ?? []).map((time, index) => ({
    seconds: Number(time),
    colour: [...colours.subarray(index * 3, index * 3 + 3)],
  }));
}
