import { onTestFinished } from 'vitest';
import { LOGIN, startPortal } from '../../demo/portal.mjs';
import { refOf, type Script } from '../support/model-server.js';
import { click, reply, type } from '../support/site.js';

export const SECRETS = { portal: { value: LOGIN.password, sites: ['127.0.0.1'] } };

export async function servePortal(options?: Parameters<typeof startPortal>[0]) {
  const portal = await startPortal(options);
  onTestFinished(() => portal.close());
  return portal;
}

export function portalJob(url: string) {
  return {
    task: 'Sign in as ops with {{secret:portal}}. Approve invoice {{number}} with order {{order}} for Operations, and report its total.',
    url: `${url}/login`,
    model: 'openai/scripted',
    check: { text: 'approved once' },
    output: { type: 'object', required: ['total'], properties: { total: { type: 'number' } } },
  };
}

/** Does the portal's job by what it is shown. */
export const portalAgent: Script = (request) => {
  const [, number, order] = /invoice (\d+) with order (\S+)/.exec(request.text) ?? [];
  const page = request.lastUserText;
  if (page.includes('textbox "Username" ['))
    return reply(
      type(request, 'Username', 'ops'),
      type(request, 'Password', '{{secret:portal}}'),
      click(request, 'Sign in'),
    );
  if (page.includes('textbox "Purchase order" [')) {
    const centre = { type: 'select', ref: refOf(request, 'combobox', 'Cost centre'), option: 'Operations' };
    return reply(type(request, 'Purchase order', order), centre, click(request, 'Approve invoice'));
  }
  if (page.includes('has been approved')) {
    const total = Number(/Total[^$]{0,40}\$([\d,.]+)/.exec(page)?.[1].replaceAll(',', ''));
    return reply({ type: 'done', answer: `It came to ${total}.`, output: { total } });
  }
  if (page.includes(`link "Invoice ${number}" [`)) return reply(click(request, `Invoice ${number}`, 'link'));
  return reply({ ...type(request, 'Number or supplier', number), submit: true });
};
