// The shuttle dial's scale. A turn of -1 to 1 covers both directions; each half is
// logarithmic, with normal speed well out from the centre so that slow motion has room.

import { clamp } from "../lib/math";
import { MAX_SPEED, MIN_SPEED } from "../session/transport";

const DEAD_ZONE = 0.05;
const NORMAL = 0.4;
/** The dial settles on these speeds when it comes within this ratio of them. */
const DETENTS = [0.1, 0.5, 1, 2, 10, 100];
const PULL = 1.14;

export function turnOf(speed: number): number {
  if (speed === 0) return 0;
  const decades = Math.log10(Math.abs(speed));
  const turn =
    decades < 0
      ? NORMAL - (decades / Math.log10(MIN_SPEED)) * (NORMAL - DEAD_ZONE)
      : NORMAL + (decades / Math.log10(MAX_SPEED)) * (1 - NORMAL);
  return Math.sign(speed) * turn;
}

/** The speed at a turn, to two figures; 0 in the middle. */
export function speedAt(turn: number): number {
  const size = clamp(Math.abs(turn), 0, 1);
  if (size < DEAD_ZONE) return 0;
  const speed =
    size < NORMAL
      ? MIN_SPEED ** ((NORMAL - size) / (NORMAL - DEAD_ZONE))
      : MAX_SPEED ** ((size - NORMAL) / (1 - NORMAL));
  const detent = DETENTS.find((d) => speed > d / PULL && speed < d * PULL);
  return Math.sign(turn) * (detent ?? Number(speed.toPrecision(2)));
}
