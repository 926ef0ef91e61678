// Editors complete and check job files with this schema.
import { writeFileSync } from 'node:fs';
import { jobFileSchema } from '../../dist/contract/job.js';
import { toJsonSchema } from '../../dist/contract/shorthand.js';

writeFileSync('dist/job.schema.json', `${JSON.stringify(toJsonSchema(jobFileSchema), null, 2)}\n`);
