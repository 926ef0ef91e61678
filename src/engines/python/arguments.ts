import { UnusableReply } from '../engine.js';
import { type Call, kindOf, type Value } from './values.js';

/**
 * A call's arguments under their parameters' names. `None` counts as left out.
 * A signature lists the parameters in order, such as `x y keys|key *rest`: `|` adds a name, `*` takes all that remain.
 */
export class Arguments {
  private readonly values = new Map<string, Value>();

  constructor(
    readonly call: Call,
    signature: string,
  ) {
    const parameters = signature.match(/\S+/g) ?? [];
    const names = parameters.map((parameter) => parameter.replace('*', '').split('|'));
    const rest = parameters.findIndex((parameter) => parameter.startsWith('*'));
    const gathers = rest >= 0 && call.args.length > rest + 1;
    const positional = gathers ? [...call.args.slice(0, rest), call.args.slice(rest)] : call.args;
    for (const [key, value] of [...positional.entries(), ...call.keywords]) {
      const name = (typeof key === 'number' ? names[key] : names.find((aliases) => aliases.includes(key)))?.[0];
      if (!name) throw this.error(`takes only (${names.map(([first]) => first).join(', ')})`);
      if (this.values.has(name)) throw this.error(`got ${name} twice`);
      if (value !== null) this.values.set(name, value);
    }
  }

  error(problem: string): UnusableReply {
    return new UnusableReply(`${this.call.name}() ${problem}.`);
  }

  missing(name: string): never {
    throw this.error(`needs ${name}`);
  }

  get(name: string): Value | undefined {
    return this.values.get(name);
  }

  /** Models also write a number in quotes. */
  number(name: string): number | undefined {
    const value = this.get(name);
    if (value === undefined || typeof value === 'number') return value;
    if (typeof value === 'string' && /^-?\d{1,9}(\.\d+)?$/.test(value)) return Number(value);
    throw this.error(`needs a number as ${name}, not ${kindOf(value)}`);
  }

  text(name: string): string | undefined {
    const value = this.get(name);
    if (value === undefined || typeof value === 'string') return value;
    // A longer number has lost its last digits.
    if (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return String(value);
    throw this.error(`needs a string as ${name}, not ${kindOf(value)}`);
  }

  /** One string or a list of them. */
  texts(name: string): string[] {
    const value = this.get(name) ?? this.missing(name);
    return (Array.isArray(value) ? value : [value]).map((item) => {
      if (typeof item !== 'string') throw this.error(`needs strings as ${name}, not ${kindOf(item)}`);
      return item;
    });
  }

  choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const value = this.text(name)?.toLowerCase();
    const choice = choices.find((candidate) => candidate === value);
    if (value !== undefined && !choice) throw this.error(`needs one of ${choices.join(', ')} as ${name}`);
    return choice;
  }
}

/** What a model may call: each function's signature, and what a call to it means. */
export type Functions<Result> = Record<string, [signature: string, meaning: (args: Arguments) => Result]>;

/** One of `functions` under another signature. */
export function redeclare<Result>(
  functions: Functions<Result>,
  name: string,
  signature: string,
): Functions<Result>[string] {
  const found = functions[name];
  if (!found) throw new Error(`There is no function ${name}.`);
  return [signature, found[1]];
}

/** Looks a call up under `name` and gives its meaning. */
export function interpret<Result>(functions: Functions<Result>, call: Call, name = call.name): Result {
  const found = Object.hasOwn(functions, name) ? functions[name] : undefined;
  if (!found) throw new UnusableReply(`${call.name}() is not available. Use only the actions that you were given.`);
  return found[1](new Arguments(call, found[0]));
}
