import { DOMParser, type Element as XmlElement, onErrorStopParsing } from '@xmldom/xmldom';
import { messageOf } from '../../contract/errors.js';
import { MAX_DEPTH, MAX_NODES, TOO_MANY_NODES, type Tree, type TreeNode, type TreeWindow } from './tree.js';

export type { XmlElement };
type Convert = (element: XmlElement) => Omit<TreeNode, 'children'>;

/** Reads an accessibility dump. One that is not XML gives an empty tree that says why. */
export function treeFromXml(
  xml: string,
  convert: Convert,
  windowsOf: (root: XmlElement, read: (element: XmlElement) => TreeNode[]) => TreeWindow[],
): Tree {
  let root: XmlElement | null;
  try {
    root = new DOMParser({ onError: onErrorStopParsing, locator: false }).parseFromString(
      xml,
      'text/xml',
    ).documentElement;
  } catch (error) {
    return { windows: [], cut: `The accessibility tree could not be read: ${messageOf(error)}` };
  }
  let count = 0;
  let cut: string | undefined;
  const read = (element: XmlElement, depth = 0): TreeNode[] => {
    if (count >= MAX_NODES || depth > MAX_DEPTH) {
      cut = TOO_MANY_NODES;
      return [];
    }
    const node = convert(element);
    if (node.box) count++;
    return [{ ...node, children: [...element.children].flatMap((child) => read(child, depth + 1)) }];
  };
  const windows = root ? windowsOf(root, (element) => read(element)) : [];
  return { windows, cut };
}
