/** A request without the parts that change from one round of a poll to the next. */
export function endpointOf(method: string, url: string): string {
  return `${method.toUpperCase()} ${url.replace(/[?#].*/s, '')}`;
}
