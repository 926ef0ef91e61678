import { serveSite } from '../support/site.js';

export type Point = [x: number, y: number];
export type Direction = 'up' | 'down' | 'left' | 'right';

/** The middles of the pad's two controls, at any viewport size. */
export const CONTROLS = { Note: [120, 60], Stamp: [250, 320] } satisfies Record<string, Point>;
export type Control = keyof typeof CONTROLS;

const PAGE = `<title>Pad</title>
<style>* { box-sizing: border-box; user-select: none } textarea, button { position: fixed }</style>
<textarea aria-label="Note" style="left: 20px; top: 20px; width: 200px; height: 80px"></textarea>
<button style="left: 200px; top: 300px; width: 100px; height: 40px">Stamp</button>
<script>
  function log(...entry) {
    const request = new XMLHttpRequest();
    request.open('POST', '/log', false);
    request.send(JSON.stringify(entry));
  }
  const note = document.querySelector('textarea');
  let from;
  onmousedown = (event) => { from = [event.clientX, event.clientY]; };
  onmouseup = ({ clientX: x, clientY: y }) => (x === from[0] && y === from[1] ? log('click', from) : log('drag', from, [x, y]));
  onwheel = ({ deltaX: x, deltaY: y }) => log('scroll', y > 0 ? 'down' : y < 0 ? 'up' : x > 0 ? 'right' : 'left');
  note.onblur = () => log('text', note.value);
</script>`;

/** A page that reports each click, drag and turn of the wheel, and its note once that loses the focus. */
export async function servePad() {
  const site = await serveSite({ '/': PAGE, '/log': '' });
  return { ...site, events: (): unknown[][] => site.hits('/log').map(({ body }) => JSON.parse(body)) };
}
