import { EventSourceParserStream } from 'eventsource-parser/stream';
import { remembered } from './remembered.js';

export const token = remembered('token');
/** Fired on the window when the server turns the token down. */
export const LOCKED_OUT = 'steadyhand-locked-out';

async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { authorization: `Bearer ${encodeURI(token.get() ?? '')}`, 'content-type': 'application/json' };
  const response = await fetch(`/api${path}`, { ...init, headers }).catch(() => {
    throw new Error('The server does not answer. Is “steadyhand serve” still running?');
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(LOCKED_OUT));
  const refusal: { error?: string } = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server answered ${response.status}.`);
}

export function runPath(id: string): string {
  return `/runs/${encodeURIComponent(id)}`;
}

export function batchPath(id: string): string {
  return `/batches/${encodeURIComponent(id)}`;
}

export async function get<T>(path: string): Promise<T> {
  return (await send(path)).json();
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return (await send(path, { method: 'POST', body: JSON.stringify(body) })).json();
}

export async function getBlob(path: string): Promise<Blob> {
  return (await send(path)).blob();
}

/** EventSource cannot send a header, so the stream is fetched. */
export async function* events(path: string, signal: AbortSignal): AsyncGenerator<{ event?: string; data: string }> {
  const { body } = await send(path, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) yield read.value;
}
