import { useEffect, useState } from 'preact/hooks';

/** The fragment, read as a path and a query: `#/runs/inv-42?step=3`. */
export interface Address {
  path: string[];
  query: URLSearchParams;
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function currentAddress(): Address {
  const [path = '', query] = location.hash.slice(1).split('?');
  return { path: path.split('/').filter(Boolean).map(decode), query: new URLSearchParams(query) };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(currentAddress);
  useEffect(() => {
    const changed = (): void => setAddress(currentAddress());
    addEventListener('hashchange', changed);
    changed();
    return () => removeEventListener('hashchange', changed);
  }, []);
  return address;
}

/** The link to this page with one parameter changed. */
export function linkWith(name: string, value: string | number | undefined): string {
  const { query } = currentAddress();
  if (value) query.set(name, String(value));
  else query.delete(name);
  return `${location.hash.split('?')[0] || '#/'}${query.size > 0 ? `?${query}` : ''}`;
}

/** Adds nothing to the history, so Back leaves the page and does not walk through its steps. */
export function setParameter(name: string, value: string | number | undefined): void {
  location.replace(linkWith(name, value));
}
