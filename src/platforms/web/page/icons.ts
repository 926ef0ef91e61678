/** Such as `fa-trash`, `icon-trash`, `glyphicon-trash` or `trash-icon`. */
const ICON_CLASS = /^(?:fa|bi|mdi|pi|ti|ri|lucide|[a-z-]*icon)[-_]+([a-z][a-z-]+)$|^([a-z][a-z-]+)[-_]icon$/;
/** What icon sets say of an icon's look. */
const STYLE = /^(solid|regular|light|brands|fw|xs|sm|md|lg|xl|small|large|only|button|btn|svg|icon|wrapper|container)$/;
/** Words, where a build's hash would have digits. */
const WORDS = /^[a-z][a-z_ -]{1,39}$/i;
const MAX_PARTS = 4;

function hintsOf(element: Element): (string | null | undefined)[] {
  const address = element.getAttribute('src') ?? element.getAttribute('href') ?? element.getAttribute('xlink:href');
  const isPicture = ['img', 'use', 'input'].includes(element.localName) && !address?.startsWith('data:');
  return [
    element.getAttribute('data-icon'),
    ...[...element.classList].map((name) => ICON_CLASS.exec(name)?.slice(1).find(Boolean)),
    isPicture ? /([^/#.]+)(?:\.\w+)?$/.exec(address?.replace(/\?[^#]*/, '') ?? '')?.[1] : undefined,
    element.getAttribute('data-testid'),
  ];
}

/** What the page's source calls a control that shows only a picture. */
export function iconName(control: Element): string {
  const parts = [control, ...[...control.querySelectorAll('i,span,svg,use,img')].slice(0, MAX_PARTS)];
  const hint = parts.flatMap(hintsOf).find((text) => text && WORDS.test(text) && !STYLE.test(text));
  return hint?.replaceAll(/[-_]+/g, ' ') ?? '';
}
