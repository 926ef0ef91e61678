import type { Box } from '../../contract/geometry.js';
import { ariaRole } from '../screen/roles.js';
import { activeFirst, PASSWORD, statesOf, type Tree, type TreeNode } from '../screen/tree.js';
import { treeFromXml, type XmlElement } from '../screen/xml.js';

/** The namespaces differ by system only in their host name, so an attribute is known by their end: `state:focused`. */
function attributesOf(element: XmlElement): Map<string, string> {
  return new Map(
    [...element.attributes].map(({ namespaceURI, localName, value }) => [
      namespaceURI ? `${namespaceURI.split('/ns/')[1]}:${localName}` : (localName ?? ''),
      value,
    ]),
  );
}

function boxOf(position = '', size = ''): Box | undefined {
  const [x, y, width, height] = (`${position}${size}`.match(/-?\d+(\.\d+)?/g) ?? []).map(Number);
  if (x === undefined || y === undefined || width === undefined || height === undefined) return undefined;
  return { x, y, width, height };
}

function convert(element: XmlElement): Omit<TreeNode, 'children'> {
  const attributes = attributesOf(element);
  const is = (state: string): boolean => attributes.get(`state:${state}`) === 'true';
  const tag = element.tagName;
  const nativeClass = attributes.get('class:class') ?? attributes.get('attributes:class') ?? '';
  // On Windows the tag is a window class, and the kind of control is in the name of pywinauto's wrapper.
  const wrapper = /(\w+)Wrapper\W*$/.exec(nativeClass)?.[1];
  const name = attributes.get('name') ?? '';
  const known = ariaRole([wrapper ?? '', tag, /(button|item|link|tab|textbox)$/.exec(tag)?.[0] ?? ''], is('editable'));
  const isWindowsLeaf = attributes.has('class:class') && name !== '' && element.children.length === 0;
  const text = element.firstChild?.nodeType === element.TEXT_NODE ? (element.firstChild.nodeValue ?? '') : '';
  const isShown = is('visible') && (is('showing') || attributes.has('class:class'));
  const isPassword = tag === 'password-text' || tag === 'passwordbox';
  return {
    role: known === 'generic' && isWindowsLeaf ? 'button' : known,
    name,
    value: isPassword ? undefined : text.trim() ? text : attributes.get('value:value'),
    box: isShown ? boxOf(attributes.get('component:screencoord'), attributes.get('component:size')) : undefined,
    states: statesOf({
      disabled: !['enabled', 'sensitive', 'editable', 'expandable', 'checkable'].some(is),
      focused: is('focused') || is('keyboard_focused') || is('has_keyboard_focus'),
      checked: is('checked'),
      selected: is('selected'),
      expanded: is('expanded'),
      required: is('required'),
      [PASSWORD]: isPassword,
    }),
    native: { tag, class: nativeClass, description: attributes.get('attributes:description') ?? '' },
  };
}

/** Reads the XML of an Ubuntu guest, whose windows lie under applications, or of a Windows one. */
export function treeFromGuest(xml: string): Tree {
  return treeFromXml(xml, convert, (desktop, read) => {
    const tops = [...desktop.children].flatMap((top) => (top.tagName === 'application' ? [...top.children] : top));
    const windows = tops.flatMap((top) =>
      read(top).map((root) => ({ root, stacked: attributesOf(top).get('state:active') === 'true' })),
    );
    return activeFirst(windows.filter(({ root }) => root.box));
  });
}
