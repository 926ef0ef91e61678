import { EventEmitter, once } from 'node:events';
import type { ActivitySlotInfo, CustomSlotSupplier } from '@temporalio/worker';
import type { PlatformName } from '../contract/platform.js';

/** A seat is a device's address, or undefined where the platform provides the device. */
type Seat = string | undefined;

/** Which sessions hold which of a worker's devices. */
export class Seats {
  private readonly held = new Map<string, { platform: PlatformName; address: Seat }>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(private readonly all: ReadonlyMap<PlatformName, Seat[]>) {}

  sessions(platform?: PlatformName): string[] {
    return [...this.held].filter(([, holder]) => holder.platform === (platform ?? holder.platform)).map(([id]) => id);
  }

  onChange(listener: () => void): void {
    this.changes.on('change', listener);
  }

  free(platform: PlatformName): Seat[] {
    const seats = [...(this.all.get(platform) ?? [])];
    for (const holder of this.held.values()) {
      const index = holder.platform === platform ? seats.indexOf(holder.address) : -1;
      if (index >= 0) seats.splice(index, 1);
    }
    return seats;
  }

  assign(session: string, platform: PlatformName, address: Seat): void {
    this.held.set(session, { platform, address });
    this.changes.emit('change');
  }

  async claim(session: string, platform: PlatformName, signal: AbortSignal): Promise<Seat> {
    await this.until(
      () => this.held.has(session) || this.free(platform).length > 0,
      signal,
      () => {
        if (!this.held.has(session)) this.assign(session, platform, this.free(platform)[0]);
      },
    );
    return this.held.get(session)?.address;
  }

  release(session: string): void {
    this.held.delete(session);
    this.changes.emit('change');
  }

  emptied(): Promise<void> {
    return this.until(() => this.held.size === 0);
  }

  /** Has the worker ask for an `open` only while it has a seat for it, so that a run goes to a worker that does. */
  slots(platform: PlatformName): CustomSlotSupplier<ActivitySlotInfo> {
    let reserved = 0;
    return {
      type: 'custom',
      reserveSlot: async (_, signal) => {
        await this.until(
          () => this.free(platform).length > reserved,
          signal,
          () => reserved++,
        );
        return {};
      },
      tryReserveSlot: () => null,
      markSlotUsed: () => undefined,
      releaseSlot: () => {
        reserved--;
        this.changes.emit('change');
      },
    };
  }

  /** `take` runs in the same tick as the test, before any other waiter sees the same seat. */
  private async until(test: () => boolean, signal?: AbortSignal, take?: () => void): Promise<void> {
    while (!test()) await once(this.changes, 'change', { signal });
    take?.();
  }
}
