// Editors complete and check job files with this schema.
import { writeFileSync } from 'node:fs';
import { jobFileSchema } from '../../dist/contract/job.js';
import { toJsonSchema } from '../../dist/contract/shorthand.js';

// A recipe is mostly a file of its own, and spelling one out would make the schema five times as long.
const schema = toJsonSchema(jobFileSchema);
schema.properties.recipe.anyOf[1] = { type: 'object' };
writeFileSync('configs/job.schema.json', `${JSON.stringify(schema, null, 1)}\n`);
