/** Replaces a method by a proxy, which keeps its name, its length and its native look. */
export function wrap(
  owner: object,
  name: string,
  around: (call: () => unknown, args: unknown[], self: unknown) => unknown,
): void {
  const { apply } = Reflect;
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  const proxy = new Proxy(original, {
    apply: (target, self, args) => around(() => apply(target, self, args), args, self),
  });
  Reflect.set(owner, name, proxy);
}

/** Tells of each new instance of a global class. */
export function watchInstances<Instance extends object>(
  type: new (...args: never[]) => Instance,
  made: (instance: Instance) => void,
): void {
  const proxy = new Proxy(type, {
    construct(target, args, newTarget) {
      const instance: Instance = Reflect.construct(target, args, newTarget);
      made(instance);
      return instance;
    },
  });
  Reflect.set(type.prototype, 'constructor', proxy);
  Reflect.set(globalThis, type.name, proxy);
}
