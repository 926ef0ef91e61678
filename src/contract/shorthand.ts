import { z } from 'zod';

const shortForms = new WeakMap<object, z.core.JSONSchema.BaseSchema>();

/**
 * A mapping that may also be written as one string. A union would report a mistake in the mapping as "invalid input";
 * expanding the string first keeps the field's own message.
 */
export function shorthand<Mapping extends z.ZodType>(
  mapping: Mapping,
  expand: (text: string) => unknown,
  names?: readonly string[],
): z.ZodType<z.output<Mapping>, z.input<Mapping> | string> {
  const schema = z.preprocess(
    (value: z.input<Mapping> | string) => (typeof value === 'string' ? expand(value) : value),
    mapping,
  );
  shortForms.set(schema, names ? { enum: [...names] } : { type: 'string' });
  return schema;
}

/** The JSON Schema of what a user may write, short forms included. */
export function toJsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      const short = shortForms.get(zodSchema);
      if (!short) return;
      const mapping = { ...jsonSchema };
      for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
      jsonSchema.anyOf = [short, mapping];
    },
  });
}
