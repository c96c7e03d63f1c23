/** Calls run at once and then at most every ms, always ending with the latest value. */
export function throttle<T>(ms: number, run: (value: T) => void) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let waiting: { value: T } | undefined;
  const flush = () => {
    const next = waiting;
    waiting = undefined;
    if (next) run(next.value);
  };
  const tick = () => {
    timer = waiting ? setTimeout(tick, ms) : undefined;
    flush();
  };
  const call = (value: T) => {
    waiting = { value };
    if (timer === undefined) tick();
  };
  return Object.assign(call, { flush });
}

/** Gathers any number of requests into one call of draw before the next screen refresh. */
export function onNextRefresh(draw: () => void) {
  let pending = 0;
  return {
    request() {
      pending ||= requestAnimationFrame(() => {
        pending = 0;
        draw();
      });
    },
    cancel() {
      cancelAnimationFrame(pending);
      pending = 0;
    },
  };
}
