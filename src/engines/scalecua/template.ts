import { z } from 'zod';
import { messageOf } from '../../contract/errors.js';
import { placeholdersIn, taskValues } from '../text-template.js';

/** The texts of a user's template. Where one is missing, ours is used. */
export interface Template {
  thinkingSystem?: string;
  plainSystem?: string;
  user?: string;
  grounderSystem?: string;
  grounderUser?: string;
}

/** Some of ScaleCUA's files spell out every line break as a backslash and an n. */
const text = z
  .string()
  .transform((written) => (written.includes('\n') ? written : written.replaceAll('\\n', '\n')))
  .optional();

const fileSchema = z.object({
  sys_prompt_planning_cot: text,
  sys_prompt_planning_withoutcot: text,
  // As two of ScaleCUA's files spell it.
  sys_prompt_planning_witoutcot: text,
  user_prompt_planning: text,
  sys_prompt_grounding: text,
  user_prompt_grounding: text,
});

/** Reads ScaleCUA's JSON file, or else takes the text as the system prompt. Throws on a bad file. */
export function readTemplate(source: string | undefined): Template {
  const trimmed = source?.trim();
  if (!trimmed || !/^\{(?!\w+\})/.test(trimmed)) return { thinkingSystem: source, plainSystem: source };
  const file = fileSchema.parse(JSON.parse(trimmed));
  return {
    thinkingSystem: file.sys_prompt_planning_cot,
    plainSystem: file.sys_prompt_planning_withoutcot ?? file.sys_prompt_planning_witoutcot,
    user: file.user_prompt_planning,
    grounderSystem: file.sys_prompt_grounding,
    grounderUser: file.user_prompt_grounding,
  };
}

function unknownPlaceholder(key: string, template = '', known: string[]): string | undefined {
  const name = placeholdersIn(template).find((placeholder) => !known.includes(placeholder));
  return name && `${key} has the unknown placeholder {${name}}`;
}

function problemWith(source: string, system: keyof Template | undefined): string | undefined {
  let template: Template;
  try {
    template = readTemplate(source);
  } catch (error) {
    return error instanceof z.ZodError ? z.prettifyError(error) : `it is not valid JSON (${messageOf(error)})`;
  }
  if (system && !template[system])
    return `it has no ${system === 'plainSystem' ? 'sys_prompt_planning_withoutcot' : 'sys_prompt_planning_cot'}`;
  if (template.grounderUser !== undefined && !placeholdersIn(template.grounderUser).includes('ref_expr'))
    return 'user_prompt_grounding has no {ref_expr}';
  return unknownPlaceholder('user_prompt_planning', template.user, [...Object.keys(taskValues('')), 'actions']);
}

/** Why a template cannot be used. `system` is the system prompt that it must have. */
export function templateProblem(source: string | undefined, system?: keyof Template): string | undefined {
  const problem = source === undefined ? undefined : problemWith(source, system);
  return problem && `The ScaleCUA prompt template cannot be used: ${problem}`;
}
