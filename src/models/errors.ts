import { z } from 'zod';
import { clip } from '../contract/describe.js';
import { messageOf } from '../contract/errors.js';
import { type Model, modelLabel } from '../contract/model.js';
import { baseUrlVariable, type Endpoint, keyVariable } from './access.js';

/** `overflow`: the same turn can work with a fresh transcript. */
type ModelErrorKind = 'retry' | 'overflow' | 'fatal';

export class ModelError extends Error {
  override name = 'ModelError';
  readonly kind: ModelErrorKind;
  readonly retryAfterMs?: number;

  constructor(kind: ModelErrorKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

/** An error that came in the body of an HTTP 200. It has the shape of the SDKs' errors. */
export class ErrorInReply extends Error {
  readonly error: unknown;

  constructor(error: unknown) {
    super(typeof error === 'string' ? error : JSON.stringify(error));
    this.error = error;
  }
}

/** Shorter keys are stand-ins such as `EMPTY`, and hiding them would garble ordinary words. */
const SHORTEST_SECRET = 8;

export function hideKey(text: string, key: string | undefined): string {
  return key && key.length >= SHORTEST_SECRET ? text.replaceAll(key, '[key]') : text;
}

const detailSchema = z.object({
  message: z.string(),
  code: z.unknown().optional(),
  metadata: z.object({ raw: z.string() }).optional().catch(undefined),
});

const bodySchema = z.object({ error: detailSchema }).transform((body) => body.error);

const failureSchema = z.object({
  status: z.number().optional(),
  headers: z
    .custom<Pick<Headers, 'get'>>((value) => value instanceof Object && 'get' in value)
    .optional()
    .catch(undefined),
  // One SDK hands over the whole body, the other its `error` field. Gemini wraps the body in an array.
  error: z
    .union([bodySchema, z.tuple([bodySchema]).transform(([detail]) => detail), detailSchema])
    .optional()
    .catch(undefined),
});

const OUT_OF_CREDIT =
  /insufficient_quota|credit.balance|(spend|usage)_limit_(exceeded|reached)|Arrearage|AccountOverdue/;
const TOO_LONG =
  /context.(length|window|size)|prompt is too long|request.too.large|maximum model length|input token count|range of input length|`inputs` tokens/i;
const TRANSCRIPT_REFUSED = /bound to a different conversation|invalid_encrypted_content/;
const REFUSED_FOR_GOOD = /invalid_|_policy|image_|_mismatch|authentication_error|permission_error|not_found/;

const SETTING_HINTS: [RegExp, string][] = [
  [
    /at most \d+ image|too many images|image.*limit-mm-per-prompt/i,
    'Set maxImages on the model to what the server allows.',
  ],
  [/max_(completion_|output_|new_)?tokens/, "Change the model's maxTokens."],
  [/temperature/, "Remove the model's temperature."],
  [/top_p/, "Remove the model's topP."],
  [/computer_(toolset_)?\d{8}/, "Set the engine's tool to a version that this model has."],
  [/thinking|effort/, "Change or remove the model's thinking."],
  [/\bdetail\b.*\b(low|high|original)\b/, "Change the model's imageDetail."],
];

/** The output limit alone fills the context window, so no shorter prompt can help. */
function outputFillsWindow(text: string, { maxTokens }: Model): boolean {
  const window = /(?:maximum context length is|max_model_len\D{0,20}|must be <=) ?(\d+)/.exec(text)?.[1];
  return maxTokens !== undefined && maxTokens >= Number(window);
}

function judge(status: number | undefined, text: string, model: Model): [ModelErrorKind, string?] {
  const endpoint = model.baseUrl ? 'baseUrl' : baseUrlVariable(model.provider);
  if (status === 402 || OUT_OF_CREDIT.test(text)) return ['fatal', "Check the account's credit and spending limits."];
  if (status === 401 || status === 403 || /API key not valid|valid API key/i.test(text))
    return ['fatal', `Check ${keyVariable(model.provider)}, and that it gives access to this model.`];
  if (status === 404 || text.includes('model_not_found')) return ['fatal', `Check the model's name, and ${endpoint}.`];
  if (outputFillsWindow(text, model)) return ['fatal', "Lower the model's maxTokens."];
  if (status === 413 || TOO_LONG.test(text))
    return ['overflow', "If it happens again, lower the engine's history or treeTokens, or the model's maxTokens."];
  if (TRANSCRIPT_REFUSED.test(text)) return ['overflow'];
  if (status === undefined ? !REFUSED_FOR_GOOD.test(text) : status >= 500 || [408, 409, 429].includes(status))
    return ['retry'];
  return ['fatal', SETTING_HINTS.find(([pattern]) => pattern.test(text))?.[1]];
}

function retryAfterMs(headers: Pick<Headers, 'get'> | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const readings = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  return readings.find((ms) => ms > 0 && Number.isFinite(ms));
}

function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const inner: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  return inner ? rootCause(inner) : error.message;
}

function explain(error: unknown, model: Model, endpoint: Endpoint): [ModelErrorKind, string, number?] {
  const server = `${new URL(endpoint.url).origin} (${model.baseUrl ? 'baseUrl' : baseUrlVariable(model.provider)})`;
  if (error instanceof z.ZodError)
    return ['retry', `got a reply from ${server} that is not in the provider's format. Check that address.`];
  const { status: httpStatus, headers, error: detail } = failureSchema.safeParse(error).data ?? {};
  if (httpStatus === undefined && !detail && !(error instanceof ErrorInReply))
    return ['retry', `got no whole reply from ${server}: ${rootCause(error)}`];

  // OpenRouter puts the real status into the body.
  const status = httpStatus ?? (typeof detail?.code === 'number' ? detail.code : undefined);
  const body = error instanceof Error && 'error' in error ? JSON.stringify(error.error) : '';
  const [kind, hint] = judge(status, `${messageOf(error)} ${body}`, model);
  const said = detail ? [detail.message, detail.metadata?.raw].filter(Boolean).join(': ') : messageOf(error);
  const quoted = clip(hideKey(said, endpoint.key), 600).replace(/\.?$/, '.');
  return [kind, `answered ${status ?? 'with an error'}: ${quoted}${hint ? ` ${hint}` : ''}`, retryAfterMs(headers)];
}

/** The one place that decides what a provider's failure means. The cause is left behind, since it can hold the key. */
export function classify(error: unknown, model: Model, endpoint: Endpoint): ModelError {
  const [kind, message, waitMs] = explain(error, model, endpoint);
  return new ModelError(kind, hideKey(`${modelLabel(model)} ${message}`, endpoint.key), waitMs);
}
