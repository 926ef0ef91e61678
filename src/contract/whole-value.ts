export function escapeRegExp(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Finds a value where it stands whole: `42` in `Invoice 42.` and `INV-42`, but not in `142`, `42nd` or `42.50`. */
export function wholeValue(value: string): RegExp {
  const before = /^\d/.test(value) ? '(?<![\\p{L}\\p{N}]|\\d[.,/-])' : '(?<![\\p{L}\\p{N}])';
  const after = /\d$/.test(value) ? '(?![\\p{L}\\p{N}]|[.,/-]\\d)' : '(?![\\p{L}\\p{N}])';
  return new RegExp(before + escapeRegExp(value) + after, 'gu');
}
