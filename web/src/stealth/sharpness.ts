const LEVELS = [1, 0.75, 0.55, 0.4];
/** Pictures further apart than this, in ms, are a slide show. */
const SLOW_MS = 75;
/** A wait this long between pictures is a pause, and says nothing of their cost. */
const REST_MS = 700;
const PATIENCE = 5;

/**
 * How finely to render while the picture moves. Without a GPU every pixel costs,
 * so a run of slow pictures lowers the resolution; a still picture always gets all of it.
 */
export class Sharpness {
  private level = 0;
  private slowRun = 0;
  private last = -Infinity;

  /** The share of full resolution for a moving picture drawn at now. */
  next(now: number): number {
    const waited = now - this.last;
    this.last = now;
    if (waited < REST_MS) this.slowRun = waited > SLOW_MS ? this.slowRun + 1 : Math.max(0, this.slowRun - 1);
    if (this.slowRun >= PATIENCE && this.level < LEVELS.length - 1)
      [this.level, this.slowRun] = [this.level + 1, 0];
    return LEVELS[this.level] ?? 1;
  }

  /** After a rest it tries one step finer, in case the machine was only busy. */
  rest(): void {
    [this.level, this.slowRun, this.last] = [Math.max(0, this.level - 1), 0, -Infinity];
  }
}
