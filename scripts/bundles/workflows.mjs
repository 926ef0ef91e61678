// Bundling at a worker's start would cost it two seconds.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  // Seals the messages of failures made inside a workflow.
  failureConverterPath: resolve('dist/temporal/failure-converter.js'),
  logger: new DefaultLogger('WARN'),
});
writeFileSync('dist/workflows.bundle.js', code);
