import type { Box } from '../../contract/geometry.js';
import { PASSWORD, statesOf, type Tree, type TreeNode } from '../screen/tree.js';
import { treeFromXml, type XmlElement } from '../screen/xml.js';

/** By the end of the widget's class name. The first that fits counts. */
const ROLES: [RegExp, string][] = [
  [/(EditText|AutoCompleteTextView)$/, 'textbox'],
  [/(CheckBox|CheckedTextView)$/, 'checkbox'],
  [/RadioButton$/, 'radio'],
  [/(Switch\w*|ToggleButton)$/, 'switch'],
  [/Spinner$/, 'combobox'],
  [/(SeekBar|RatingBar)$/, 'slider'],
  [/ProgressBar$/, 'progressbar'],
  [/\$Tab$/, 'tab'],
  [/Button$/, 'button'],
];
const LIST = /(RecyclerView|ListView|GridView)$/;

function boxOf(bounds: string): Box | undefined {
  const [x, y, right, bottom] = (bounds.match(/-?\d+/g) ?? []).map(Number);
  if (x === undefined || y === undefined || right === undefined || bottom === undefined) return undefined;
  return { x, y, width: right - x, height: bottom - y };
}

function convert(element: XmlElement): Omit<TreeNode, 'children'> {
  const get = (name: string): string => element.getAttribute(name) ?? '';
  const is = (name: string): boolean => get(name) === 'true';
  const [tag, text, description, id] = [get('class'), get('text'), get('content-desc'), get('resource-id')];
  const isRow = element.children.length > 0 && LIST.test(element.parentElement?.getAttribute('class') ?? '');
  const role =
    ROLES.find(([pattern]) => pattern.test(tag))?.[1] ??
    (isRow ? 'listitem' : undefined) ??
    (is('checkable') ? 'checkbox' : undefined) ??
    ((is('clickable') || is('long-clickable')) && !is('scrollable') ? 'button' : undefined) ??
    (tag.endsWith('ImageView') ? 'img' : text || description ? 'text' : 'generic');
  const isField = role === 'textbox';
  // With no label and nothing written in it, a control has only its id to go by.
  const idName = element.children.length === 0 && role !== 'img' && role !== 'generic' ? (id.split('/')[1] ?? '') : '';
  const written = is('password') ? '' : text;
  return {
    id,
    role,
    name: (isField ? description || get('hint') : written || description) || idName.replaceAll('_', ' '),
    // An empty field gives its hint as its text.
    value: isField && written !== get('hint') ? written : undefined,
    box: boxOf(get('bounds')),
    states: statesOf({
      disabled: get('enabled') === 'false',
      focused: is('focused'),
      checked: is('checked'),
      selected: is('selected'),
      [PASSWORD]: is('password'),
    }),
    native: { tag, class: id, description },
  };
}

/** uiautomator dumps the active window alone. */
export function treeFromDump(xml: string): Tree {
  return treeFromXml(xml, convert, (hierarchy, read) =>
    [...hierarchy.children].flatMap(read).map((root) => ({ root, stacked: true })),
  );
}
