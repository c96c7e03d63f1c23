import { clamp, roundStep } from "../lib/math";

/** The stretch of the recording that the timeline shows. */
export interface Range {
  from: number;
  to: number;
}

const SHORTEST_S = 0.5;

/** The whole timeline. A live one has room to grow, in steps, so that its scale seldom changes. */
export function wholeRange(duration: number, live: boolean): Range {
  if (!live) return { from: 0, to: Math.max(duration, 1) };
  const step = Math.max(30, roundStep(duration / 8));
  return { from: 0, to: (Math.floor(duration / step + 0.25) + 1) * step };
}

/** A range of a length, starting as near from as the whole allows. */
export function placed(from: number, length: number, whole: Range): Range {
  const start = clamp(from, whole.from, whole.to - length);
  return { from: start, to: start + length };
}

/** Zooms about an instant, which stays where it is on the screen. Undefined is the whole. */
export function zoomed(range: Range, factor: number, about: number, whole: Range): Range | undefined {
  const length = Math.max((range.to - range.from) * factor, SHORTEST_S);
  if (length >= whole.to - whole.from) return undefined;
  return placed(about - ((about - range.from) / (range.to - range.from)) * length, length, whole);
}

/** Turns the page when the position leaves it, leaving most of the new one in the direction of travel. */
export function keepingInView(range: Range, position: number, whole: Range): Range {
  if (position >= range.from && position <= range.to) return range;
  const length = range.to - range.from;
  return placed(position - length * (position > range.to ? 0.15 : 0.85), length, whole);
}

const TICK_STEPS = [
  0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600,
];

/** The shortest round interval of time that is at least this long. */
export function tickStep(least: number): number {
  return TICK_STEPS.find((step) => step >= least) ?? roundStep(least / 3600) * 3600;
}
