import { z } from 'zod';
import { imageRefSchema } from './blob.js';
import type { Usage } from './step.js';

export const partSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image'), image: imageRefSchema }),
]);
export type Part = z.infer<typeof partSchema>;

export const toolCallSchema = z.object({ id: z.string(), name: z.string(), input: z.unknown() });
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
  }),
]);
export type Message = z.infer<typeof messageSchema>;

export interface ModelRequest {
  system?: string;
  messages: Message[];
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
