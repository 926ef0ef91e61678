import { distance } from 'fastest-levenshtein';
import type { Image } from '../contract/blob.js';
import { clip } from '../contract/describe.js';
import { ActionError } from '../contract/errors.js';
import { type Box, centreOf, type Point, type Size } from '../contract/geometry.js';
import type { Element } from '../contract/observation.js';
import { OcrUnavailable, readText, type TextBox } from './ocr.js';
import { shownBox } from './view.js';

const MAX_LISTED = 8;
/** In a shorter word, one other letter makes another word. */
const SHORTEST_MISREAD_WORD = 5;

interface Candidate extends TextBox {
  ref?: string;
}

/** The places among the candidates that match in one way. */
type Search = (candidates: Candidate[]) => Candidate[];

const IDEOGRAPH = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
const LETTER = String.raw`(?!${IDEOGRAPH})[\p{L}\p{M}\p{N}]`;
/** Ideographs have no spaces between words. OCR drops spaces too, so a capital after a small letter starts a word. */
const WORD = new RegExp(String.raw`${IDEOGRAPH}|${LETTER}(?:(?!(?<=\p{Ll})\p{Lu})${LETTER})*`, 'gu');

function wordsOf(text: string): RegExpExecArray[] {
  return [...text.matchAll(WORD)];
}

function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase().replaceAll(/\s+/g, '');
}

/** Also folds the characters that look alike on a screen. */
function foldShapes(word: string): string {
  return fold(word).replaceAll('o', '0').replaceAll(/[il]/g, '1');
}

function isSameWord(wanted: string, seen: string): boolean {
  return foldShapes(wanted) === foldShapes(seen);
}

/** Never true of a number: invoice 10421 is not nearly invoice 10422. */
function isNearWord(wanted: string, seen: string): boolean {
  if (isSameWord(wanted, seen)) return true;
  return wanted.length >= SHORTEST_MISREAD_WORD && !/\d/.test(wanted + seen) && distance(fold(wanted), fold(seen)) <= 1;
}

/** Where a run of words stands in a longer text, supposing that its characters are equally wide. */
function wordSearch(text: string, isMatch: typeof isSameWord, extent: 'whole' | 'part'): Search {
  const wanted = wordsOf(text).map(([word]) => word);
  return (candidates) =>
    candidates.flatMap((candidate) => {
      const seen = wordsOf(candidate.text);
      if (extent === 'whole' && seen.length !== wanted.length) return [];
      return seen.flatMap((first, start) => {
        const last = seen[start + wanted.length - 1];
        if (!last || wanted.length === 0) return [];
        if (!wanted.every((word, offset) => isMatch(word, seen[start + offset]?.[0] ?? ''))) return [];
        if (candidate.ref || extent === 'whole') return [candidate];
        const unit = candidate.box.width / candidate.text.length;
        const width = (last.index + last[0].length - first.index) * unit;
        return [{ ...candidate, box: { ...candidate.box, x: candidate.box.x + first.index * unit, width } }];
      });
    });
}

function holds(box: Box, { x, y }: Point): boolean {
  return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
}

/** A control outranks its label, and of two matches in one place (a button in a link) the smaller stands for both. */
function distinctPlaces(matches: Candidate[]): Candidate[] {
  const controls = matches.filter(({ ref }) => ref);
  const places: Candidate[] = [];
  const area = ({ box }: Candidate): number => box.width * box.height;
  for (const match of (controls.length > 0 ? controls : matches).toSorted((a, b) => area(a) - area(b)))
    if (!places.some(({ box }) => holds(match.box, centreOf(box)))) places.push(match);
  return places;
}

/** A caption that OCR read as two boxes, side by side or one below the other. */
function joinedPairs(boxes: TextBox[]): TextBox[] {
  return boxes.flatMap(({ text, box }) => {
    const { x, y } = centreOf(box);
    const beside = { x: box.x + box.width + box.height, y };
    const below = { x, y: y + box.height };
    return boxes
      .filter((next) => next.box !== box && (holds(next.box, beside) || holds(next.box, below)))
      .map((next) => ({ text: `${text} ${next.text}`, box }));
  });
}

function onlyMatch(text: string, searches: Search[], candidates: Candidate[]): Candidate | undefined {
  for (const search of searches) {
    const places = distinctPlaces(search(candidates));
    if (places.length === 1) return places[0];
    if (places.length === 0) continue;
    const listed = places.slice(0, MAX_LISTED).map((place) => JSON.stringify(clip(place.text, 80)));
    throw new ActionError(
      `${JSON.stringify(text)} matches ${places.length} places (${listed.join(', ')}), so nothing was clicked. ` +
        'Give a text that appears once, or aim by position.',
    );
  }
  return undefined;
}

/** Finds a caption: exactly in the tree, exactly by OCR, then nearly in each. Throws `ActionError` unless it is unique. */
export async function findText(
  text: string,
  elements: Element[],
  screenshot: () => Promise<Image>,
  screen: Size,
): Promise<{ ref: string } | Point> {
  const aim = ({ ref, box }: Candidate): { ref: string } | Point => (ref ? { ref } : centreOf(box));
  const exact: Search[] = [
    (candidates) => candidates.filter((candidate) => candidate.text.trim() === text.trim()),
    (candidates) => candidates.filter((candidate) => fold(candidate.text) === fold(text)),
  ];
  const nearWhole = [wordSearch(text, isSameWord, 'whole'), wordSearch(text, isNearWord, 'whole')];
  const nearPart = [wordSearch(text, isSameWord, 'part'), wordSearch(text, isNearWord, 'part')];

  const tree = elements.flatMap((element) => {
    const box = shownBox(element, screen);
    return box
      ? [element.name, element.value].flatMap((name) => (name ? { text: name, box, ref: element.ref } : []))
      : [];
  });
  const inTree = onlyMatch(text, exact, tree);
  if (inTree) return aim(inTree);

  let read: TextBox[] = [];
  let ocrNote = '';
  try {
    read = await readText(await screenshot(), screen);
  } catch (error) {
    if (!(error instanceof OcrUnavailable)) throw error;
    ocrNote = ` Text in pictures was not searched: ${error.message}`;
  }
  const controls = tree.filter(({ ref }) => ref);
  // What the tree knows as prose holds many a word that is also a caption somewhere.
  const unknownToTree = read.filter(({ box }) => !tree.some((known) => !known.ref && holds(known.box, centreOf(box))));
  const found =
    onlyMatch(text, exact, read) ??
    onlyMatch(text, exact, joinedPairs(read)) ??
    onlyMatch(text, nearWhole, tree) ??
    onlyMatch(text, nearWhole, read) ??
    onlyMatch(text, nearPart, controls) ??
    onlyMatch(text, nearPart, unknownToTree);
  if (found) return aim(found);
  throw new ActionError(
    `The text ${JSON.stringify(text)} is not on the screen. Copy a caption as it is shown, or aim by position.${ocrNote}`,
  );
}
