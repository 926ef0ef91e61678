import { messageOf, UsageError } from '../contract/errors.js';

/** Says how a value misses the job's JSON Schema, or nothing if it fits. It never fills in a value. */
export async function outputValidator({
  $schema: dialect,
  ...schema
}: Record<string, unknown>): Promise<(output: unknown) => string | undefined> {
  const isOlderDraft = String(dialect).includes('draft-0');
  const [Validator, { default: formats }] = await Promise.all([
    isOlderDraft ? import('ajv').then(({ Ajv }) => Ajv) : import('ajv/dist/2020.js').then(({ Ajv2020 }) => Ajv2020),
    import('ajv-formats'),
  ]);
  const ajv = new Validator({ strict: false, allErrors: true, logger: false, addUsedSchema: false });
  formats.default(ajv);
  try {
    const validate = ajv.compile({ ...schema, $async: false });
    return (output) => {
      if (output === undefined) return 'there is no output';
      return validate(output) ? undefined : ajv.errorsText(validate.errors?.slice(0, 10), { dataVar: 'output' });
    };
  } catch (error) {
    throw new UsageError(`output is not a usable JSON Schema: ${messageOf(error)}`);
  }
}
