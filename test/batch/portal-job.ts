import { LOGIN } from '../../demo/portal.mjs';
import { refOf, type Script } from '../support/model-server.js';

export const SECRETS = { portal: { value: LOGIN.password, sites: ['127.0.0.1'] } };

export function portalJob(url: string) {
  return {
    task: 'Sign in as ops with {{secret:portal}}. Approve invoice {{number}} with order {{order}} for Operations, and report its total.',
    url: `${url}/login`,
    model: 'openai/scripted',
    check: { text: 'approved once' },
    output: { type: 'object', required: ['total'], properties: { total: { type: 'number' } } },
  };
}

/** Does the portal's job by what it is shown. The benchmark uses it too, so it needs nothing of the test runner. */
export const portalAgent: Script = (request) => {
  const [, number, order] = /invoice (\d+) with order (\S+)/.exec(request.text) ?? [];
  const shows = (text: string) => request.lastUserText.includes(text);
  const on = (type: string, role: string, name: string, rest = {}) => ({
    type,
    ref: refOf(request, role, name),
    ...rest,
  });
  const fill = (name: string, text: string, submit = false) => on('type', 'textbox', name, { text, submit });
  const act = (...actions: object[]) => JSON.stringify({ actions });
  if (shows('textbox "Username" ['))
    return act(fill('Username', 'ops'), fill('Password', '{{secret:portal}}'), on('click', 'button', 'Sign in'));
  if (shows('textbox "Purchase order" [')) {
    const centre = on('select', 'combobox', 'Cost centre', { option: 'Operations' });
    return act(fill('Purchase order', order), centre, on('click', 'button', 'Approve invoice'));
  }
  if (shows('has been approved')) {
    const total = Number(/Total[^$]{0,40}\$([\d,.]+)/.exec(request.lastUserText)?.[1].replaceAll(',', ''));
    return act({ type: 'done', answer: `It came to ${total}.`, output: { total } });
  }
  if (shows(`link "Invoice ${number}" [`)) return act(on('click', 'link', `Invoice ${number}`));
  return act(fill('Number or supplier', number, true));
};
