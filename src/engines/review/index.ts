import { z } from 'zod';
import type { ImageRef } from '../../contract/blob.js';
import { clip } from '../../contract/describe.js';
import type { Claim } from '../../contract/loop.js';
import type { ModelReply, ModelRequest } from '../../contract/message.js';
import type { Observation } from '../../contract/observation.js';
import type { LogEntry } from '../engine.js';
import { recap } from '../feedback.js';
import { readJsonReply } from '../json-reply.js';
import { pageParts, stepsThatFit } from '../page-view.js';
import { fence, UNTRUSTED_RULE } from '../untrusted.js';

// Single questions about the run, put to a model outside the agent's own conversation.

const PAGE_TEXT_LENGTH = 40_000;
const RECAP_STEPS = 20;
const RECAP_TOKENS = 1100;

export interface Evidence {
  task: string;
  log: LogEntry[];
  memory: string;
  notes: string[];
  observation: Observation;
  image?: ImageRef;
}

export interface Inquiry<Answer> {
  request(problem?: string): ModelRequest;
  /** Throws `UnusableReply`. */
  read(reply: ModelReply): Answer;
}

function inquiry<Schema extends z.ZodType>(
  system: string,
  evidence: Evidence,
  question: string,
  schema: Schema,
): Inquiry<z.infer<Schema>> {
  const { task, log, memory, notes, observation, image } = evidence;
  const steps = stepsThatFit(log.slice(-RECAP_STEPS), RECAP_TOKENS);
  const sections = [
    `Task: ${task}`,
    (steps[0]?.index ?? 1) > 1 && 'The first steps are left out, for length. That is no sign that they were not done.',
    recap(steps),
    memory && `The agent's notes:\n${fence(memory)}`,
    notes.length > 0 && `Events:\n${fence(notes.join('\n'))}`,
    observation.text && `The text of the whole page:\n${fence(clip(observation.text, PAGE_TEXT_LENGTH))}`,
    question,
  ];
  return {
    request: (problem) => ({
      system: `${system}\n${UNTRUSTED_RULE}`,
      messages: [
        {
          role: 'user',
          parts: pageParts(
            [...sections, problem && `Your last reply could not be used: ${problem}`],
            observation,
            image,
          ),
        },
      ],
    }),
    read: (reply) => readJsonReply(reply.message.text, schema),
  };
}

export function secondLook(
  evidence: Evidence,
  claim: Claim | undefined,
): Inquiry<{ achieved: boolean; reason?: string | null }> {
  return inquiry(
    'You check the work of an agent that was given a task on a computer. Judge by its steps and the screen, not by its word. ' +
      'The task is achieved if every part of it was done and the answer agrees with what was seen. ' +
      'What an earlier step achieved or read need not still be on the screen: each step begins with what the agent saw, and "ok" means that an input was sent. ' +
      'An error or an unsent form means that it is not achieved.\n' +
      'Reply with JSON only: {"achieved": true or false, "reason": "one sentence; if false, what is left to do"}',
    evidence,
    claim
      ? `The agent says that it is done:\n${fence(JSON.stringify(claim))}`
      : 'The agent was stopped and gave no answer. If the task asks for information, it is not achieved.',
    z.object({ achieved: z.boolean(), reason: z.string().nullish() }),
  );
}

export function readOutput(
  evidence: Evidence,
  claim: Claim | undefined,
): Inquiry<{ output?: unknown; missing?: string | null }> {
  return inquiry(
    'An agent has finished a task on a computer. Fill in the output that the task describes by its JSON Schema, using only values that you can see. Never guess or invent one.\n' +
      'Reply with JSON only: {"output": the value} or, if something required cannot be seen, {"missing": "what"}',
    evidence,
    claim?.answer ? `The agent's answer:\n${fence(claim.answer)}` : '',
    z.object({ output: z.unknown().optional(), missing: z.string().nullish() }),
  );
}

export function answerQuestion(evidence: Evidence, question: string): Inquiry<{ answer: string }> {
  return inquiry(
    'An agent is doing a task for a user who is away, and has a question. Answer it in their place, from the task and the screen alone. ' +
      'Agree to nothing that the task does not ask for. If neither tells you, say that you do not know.\n' +
      'Reply with JSON only: {"answer": "…"}',
    evidence,
    `The question:\n${fence(question)}`,
    z.object({ answer: z.string() }),
  );
}
