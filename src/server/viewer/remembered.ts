/** Kept for this origin alone, port included. A browser may deny storage, and then a value lasts as long as the page. */
export function remembered(name: string): { get(): string | null; set(value: string): void } {
  const key = `steadyhand.${name}`;
  let latest: string | null = null;
  return {
    get() {
      try {
        return latest ?? localStorage.getItem(key);
      } catch {
        return null;
      }
    },
    set(value) {
      latest = value;
      try {
        localStorage.setItem(key, value);
      } catch {
        // `latest` holds it.
      }
    },
  };
}
