/** A string literal. Its end is optional, so that an unclosed one is passed over once and not at every quote. */
const STRING = ["'''", '"""', "'", '"']
  .map((quote) => String.raw`${quote}(?:\\[^]|(?!${quote})[^\\${quote.length === 1 ? '\\n' : ''}])*(?:${quote})?`)
  .join('|');

/**
 * The code from `start` up to a closing mark, such as a fence or a tag, and the position after that mark. A mark inside
 * a string closes nothing, nor does one in the middle of a comment. Undefined if there is no mark.
 */
export function codeUntil(text: string, start: number, mark: string): { code: string; end: number } | undefined {
  const tokens = new RegExp(`${STRING}|#.*|${mark}`, 'g');
  tokens.lastIndex = start;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const written = token[0].trimEnd();
    const endsComment = written.startsWith('#') && written.indexOf(mark) === written.length - mark.length;
    if (written !== mark && !(endsComment && written.endsWith(mark))) continue;
    const end = token.index + written.length;
    return { code: text.slice(start, end - mark.length), end };
  }
  return undefined;
}
