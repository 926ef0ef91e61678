import { setTimeout as delay } from 'node:timers/promises';

/** What the browser is doing for the latest action, outside the page's scripts: loading, opening a tab, downloading. */
export class Activity {
  private readonly pending = new Map<unknown, { until: number; overdue?: string }>();
  /** Rises whenever something starts, so that a waiter can tell that it must look again. */
  starts = 0;

  /** `overdue` is what the model is told if it takes longer than `ms`. */
  start(key: unknown, ms: number, overdue?: string): void {
    this.starts++;
    this.pending.set(key, { until: performance.now() + ms, overdue });
  }

  has(key: unknown): boolean {
    return (this.pending.get(key)?.until ?? 0) > performance.now();
  }

  end(key: unknown): void {
    this.pending.delete(key);
  }

  clear(): void {
    this.pending.clear();
  }

  /** Waits until nothing is pending or `stop` holds, and gives the notes of what took too long. */
  async idle(stop: () => boolean): Promise<string[]> {
    const notes = new Set<string>();
    while (this.pending.size > 0 && !stop()) {
      await delay(2);
      for (const [key, { until, overdue }] of this.pending) {
        if (until > performance.now()) continue;
        this.pending.delete(key);
        if (overdue) notes.add(overdue);
      }
    }
    return [...notes];
  }
}
