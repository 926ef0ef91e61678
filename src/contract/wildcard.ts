/** Whether all of the text fits a pattern in which `*` stands for anything. Letter case and spacing do not count. */
export function fitsWildcard(text: string, pattern: string): boolean {
  const subject = fold(text);
  const [head = '', ...middle] = fold(pattern).split('*');
  const tail = middle.pop();
  if (tail === undefined) return subject === head;
  if (!subject.startsWith(head)) return false;
  let position = head.length;
  for (const piece of middle) {
    const found = subject.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return subject.slice(position).endsWith(tail);
}

export function fold(text: string): string {
  return text.normalize('NFKC').replaceAll(/\s+/g, ' ').trim().toLowerCase();
}
