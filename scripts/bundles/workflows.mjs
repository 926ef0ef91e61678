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
// Most of the bundle is the text of its sources, which every start would parse and no stack trace needs.
const MAP = /(?<=;base64,)[\w+/=]+\s*$/;
const lean = code.replace(MAP, (encoded) => {
  const map = { ...JSON.parse(Buffer.from(encoded, 'base64').toString()), sourcesContent: undefined };
  return Buffer.from(JSON.stringify(map)).toString('base64');
});
writeFileSync('dist/workflows.bundle.js', lean);
