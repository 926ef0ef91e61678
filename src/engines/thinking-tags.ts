/** Sets apart the reasoning that a reply opens with. What a model only considers there is never acted on. */
export function splitThinking(reply: string): { thinking: string; rest: string } {
  const opening = /^\s*<think\w*>/.exec(reply);
  // Some chat templates write the opening tag themselves.
  const closing = (opening ? /<\/think\w*>/ : /^<\/think\w*>/m).exec(reply);
  if (!closing)
    return opening ? { thinking: reply.slice(opening[0].length).trim(), rest: '' } : { thinking: '', rest: reply };
  return {
    thinking: reply.slice(opening?.[0].length ?? 0, closing.index).trim(),
    rest: reply.slice(closing.index + closing[0].length),
  };
}
