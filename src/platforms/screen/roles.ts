/** ARIA's roles, each with what AT-SPI, UI Automation and xa11y call it, in lower case and letters only. */
const NATIVE_NAMES = {
  button: 'pushbutton togglebutton pushbuttonmenu splitbutton',
  checkbox: '',
  radio: 'radiobutton',
  switch: '',
  textbox: 'text entry passwordtext terminal editbar edit textfield textarea',
  searchbox: '',
  spinbutton: 'spinner',
  combobox: '',
  slider: '',
  scrollbar: '',
  progressbar: 'levelbar',
  link: 'hyperlink',
  tab: 'pagetab tabitem',
  menubar: '',
  // In AT-SPI a "menu" is the item that opens one.
  menuitem: 'menu',
  menuitemcheckbox: 'checkmenuitem',
  menuitemradio: 'radiomenuitem',
  listitem: '',
  treeitem: '',
  row: 'tablerow',
  cell: 'tablecell dataitem',
  columnheader: 'tablecolumnheader headeritem',
  rowheader: 'tablerowheader',
  img: 'image icon canvas',
  heading: '',
  text: 'label static statictext paragraph section caption tooltip',
  dialog: 'alert filechooser colorchooser fontchooser',
  group: 'panel grouping',
};

const BY_NATIVE_NAME = new Map(
  Object.entries(NATIVE_NAMES).flatMap(([role, names]) =>
    [...(role === 'text' ? [] : [role]), ...names.split(' ').filter(Boolean)].map((name): [string, string] => [
      name,
      role,
    ]),
  ),
);

/** The role of the first of a node's native names that is known. */
export function ariaRole(nativeNames: string[], editable: boolean): string {
  const role =
    nativeNames.map((name) => BY_NATIVE_NAME.get(name.toLowerCase().replaceAll(/[^a-z]/g, ''))).find(Boolean) ??
    'generic';
  return editable && role === 'text' ? 'textbox' : role;
}

const PRESSABLE = 'button link menuitem menuitemcheckbox menuitemradio'.split(' ');
const FIELDS = 'textbox searchbox spinbutton combobox slider'.split(' ');
const OTHER_CONTROLS = 'checkbox radio switch scrollbar progressbar tab treeitem cell columnheader rowheader'.split(
  ' ',
);

/** Enter on one of these sets off nothing but itself. */
export const isPressable = (role: string): boolean => PRESSABLE.includes(role);
export const isField = (role: string): boolean => FIELDS.includes(role);
export const isControl = (role: string): boolean => isPressable(role) || isField(role) || OTHER_CONTROLS.includes(role);
