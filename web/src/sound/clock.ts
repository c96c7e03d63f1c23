import type { Frame } from "../api/frame";

/** How much of a late frame's lateness is believed, so that the line follows a slower clock. */
const CREEP = 0.02;

/**
 * When each position is due on this machine's clock, judged from when frames arrive.
 * A frame can only be late, so the line is drawn through the earliest ones.
 */
export class FrameClock {
  private epoch = -1;
  private speed = 1;
  /** The time, in seconds, at which position 0 would have been shown. */
  private zero = 0;

  /** Notes a frame that arrived at now, and reports whether it starts a new line. */
  observe(frame: Pick<Frame, "epoch" | "speed" | "position">, now: number): boolean {
    const zero = now - frame.position / frame.speed;
    const fresh = frame.epoch !== this.epoch || frame.speed !== this.speed;
    this.zero = fresh || zero < this.zero ? zero : this.zero + (zero - this.zero) * CREEP;
    this.epoch = frame.epoch;
    this.speed = frame.speed;
    return fresh;
  }

  /** Forgets the line, as when the transport stands. */
  reset(): void {
    this.epoch = -1;
  }

  timeOf(position: number): number {
    return this.zero + position / this.speed;
  }
}
