/** Does `work` now and then every `ms`, never twice at once. Returns what stops it. */
export function repeat(ms: number, work: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let isBusy = false;
  let isStopped = false;
  function tick(): void {
    if (isBusy) return;
    isBusy = true;
    work()
      .catch((error: unknown) => isStopped || onError(error))
      .finally(() => {
        isBusy = false;
      });
  }
  const timer = setInterval(tick, ms);
  tick();
  return () => {
    isStopped = true;
    clearInterval(timer);
  };
}
