export { batchRun } from './batch.js';
export { ground } from './ground.js';
export { agentRun, subtaskRun } from './run.js';
