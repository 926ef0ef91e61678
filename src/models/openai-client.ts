import { AzureOpenAI, OpenAI } from 'openai';
import { clientPool } from './clients.js';

export const openaiClient = clientPool<OpenAI>((options, { apiVersion }) =>
  apiVersion ? new AzureOpenAI({ ...options, apiVersion }) : new OpenAI(options),
);
