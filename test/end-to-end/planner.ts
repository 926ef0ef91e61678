import type { Script, SeenRequest } from '../support/model-server.js';
import { isSecondLook, reply } from '../support/site.js';

export function isPlanner(request: SeenRequest): boolean {
  return request.system.startsWith('You lead a task');
}

/** A planner that gives these orders one a turn and then says done, above an assistant. */
export function planning(orders: object[], assistant: Script): Script {
  let next = 0;
  return (request) => {
    if (isSecondLook(request)) return '{"achieved": true}';
    return isPlanner(request) ? reply(orders[next++] ?? { type: 'done', answer: 'All done.' }) : assistant(request);
  };
}
