import { type Rig, Tally } from './rig.js';

const PAGE = `<!doctype html><title>Form</title>
<form>
  <p><label>Name <input name="who"></label>
  <p><label>PIN <input name="pin" type="password"></label>
  <p><span id="added">Added: 0</span> <button>Add</button>
</form>
<script>
  let count = 0;
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const { who, pin } = event.target;
    await fetch('/press', { method: 'POST', body: JSON.stringify({ name: who.value, pin: pin.value }) });
    added.textContent = 'Added: ' + ++count;
  };
</script>`;

export async function startWebRig(): Promise<Rig> {
  const tally = new Tally();
  const { url, close } = await tally.serve(PAGE);
  return { platform: 'web', url: `${url}/`, env: {}, tally, stop: async () => close() };
}
