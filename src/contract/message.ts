import { z } from 'zod';
import { type ImageRef, imageRefSchema } from './blob.js';
import type { ClaudeTool } from './claude.js';
import type { Size } from './geometry.js';
import type { Usage } from './step.js';

const partSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image'), image: imageRefSchema }),
]);
export type Part = z.infer<typeof partSchema>;

export const safetyCheckSchema = z.object({
  id: z.string(),
  code: z.string().nullish(),
  message: z.string().nullish(),
});

const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  input: z.unknown(),
  /** The provider's warnings about this call. */
  safetyChecks: z.array(safetyCheckSchema).optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

export const assistantMessageSchema = z.object({
  role: z.literal('assistant'),
  text: z.string(),
  calls: z.array(toolCallSchema).optional(),
  /** The provider's own blocks (thinking, encrypted reasoning), echoed unchanged. */
  native: z.unknown().optional(),
});
export type AssistantMessage = z.infer<typeof assistantMessageSchema>;

/** One entry of a provider-neutral transcript. Images are references, so a transcript stays small. */
export const messageSchema = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), parts: z.array(partSchema) }),
  assistantMessageSchema,
  z.object({
    role: z.literal('tool'),
    callId: z.string(),
    parts: z.array(partSchema),
    isError: z.boolean().optional(),
    /** The call's safety checks, once a person has accepted them. */
    acknowledged: z.array(safetyCheckSchema).optional(),
  }),
]);
export type Message = z.infer<typeof messageSchema>;

/** A vendor's own computer tool, by the type under which it is declared. */
export type ComputerTool = { type: 'computer' } | { type: ClaudeTool; display: Size };

export interface ModelRequest {
  system?: string;
  messages: Message[];
  /** With it the transcript must only ever be appended to: the provider's own blocks are echoed, and it is cached. */
  computer?: ComputerTool;
  /** Body fields that the engine needs. The model's `extra` overrides them. */
  extra?: Record<string, unknown>;
}

export function imagesOf(messages: Message[]): ImageRef[] {
  return messages
    .flatMap((message) => (message.role === 'assistant' ? [] : message.parts))
    .flatMap((part) => (part.type === 'image' ? [part.image] : []));
}

/** Puts a line of text in the place of each image but the latest `count`. */
export function withLatestImages(messages: Message[], count: number): Message[] {
  let surplus = imagesOf(messages).length - count;
  const thin = (part: Part): Part =>
    part.type === 'image' && surplus-- > 0 ? { type: 'text', text: '(An earlier screenshot was here.)' } : part;
  return messages.map((message) =>
    message.role === 'assistant' ? message : { ...message, parts: message.parts.map(thin) },
  );
}

export interface ModelReply {
  message: AssistantMessage;
  thinking?: string;
  /** Nothing in a reply that did not `end` may be acted on. */
  stop: 'end' | 'cut-off' | 'refusal';
  usage: Usage;
  /** The provider's response body. */
  raw: unknown;
}
