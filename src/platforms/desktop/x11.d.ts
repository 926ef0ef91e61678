// The part of the x11 package that is used here. It ships no types.
declare module 'x11' {
  import type { EventEmitter } from 'node:events';

  type Callback<Value> = (error: Error | null | undefined, value: Value) => unknown;

  export interface XTest {
    KeyPress: number;
    KeyRelease: number;
    FakeInput(type: number, keycode: number, time: 0, window: 0, x: 0, y: 0): void;
  }

  export interface Xkb {
    UseCoreKbd: number;
    GetState(device: number, callback: Callback<{ lockedMods: number; lockedGroup: number }>): void;
    LatchLockState(
      device: number,
      affectedLocks: number,
      locks: number,
      locksGroup: boolean,
      group: number,
      ...latches: [0, 0, false, 0]
    ): void;
  }

  export interface Client extends EventEmitter {
    require(name: 'xtest', callback: Callback<XTest>): void;
    require(name: 'xkb', callback: Callback<Xkb>): void;
    InternAtom(onlyIfExists: boolean, name: string, callback: Callback<number>): void;
    GetProperty(...args: [0, number, number, 0, 0, number, Callback<{ data: Buffer }>]): void;
    GetGeometry(window: number, callback: Callback<{ width: number; height: number }>): void;
    GetWindowAttributes(window: number, callback: Callback<{ mapState: number }>): void;
    TranslateCoordinates(
      from: number,
      to: number,
      x: 0,
      y: 0,
      callback: Callback<{ destX: number; destY: number }>,
    ): void;
    QueryPointer(window: number, callback: Callback<{ keyMask: number }>): void;
    GetInputFocus(callback: Callback<unknown>): void;
    GetKeyboardMapping(first: number, count: number, callback: Callback<number[][]>): void;
    ChangeKeyboardMapping(first: number, symbolsEach: number, symbols: number[]): void;
    ChangeWindowAttributes(window: number, values: { eventMask: number }): void;
    SendClientMessage(to: number, about: number, type: number, format: 32, data: number[], mask: 0): void;
  }

  export interface Display {
    client: Client;
    screen: { root: number }[];
    min_keycode: number;
    max_keycode: number;
  }

  const x11: {
    createClient(callback: Callback<Display>): Client;
    eventMask: { SubstructureNotify: number };
  };
  export default x11;
}
