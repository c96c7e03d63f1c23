// The binary frame of docs/api.md.

import type { Description } from "./types";

const LAYOUT = 1;
const HEADER_BYTES = 40;
const ENTITY_BYTES = 24;
const PART_BYTES = 8;
const RADIANS_PER_UNIT = (2 * Math.PI) / 65536;

export const DESTROYED = 3;
export const Stance = { upright: 0, kneeling: 1, prone: 2 } as const;

/** An entity at the frame's instant, in the scene frame. Angles are radians. */
export interface Entity {
  is: Description;
  x: number;
  y: number;
  z: number;
  heading: number;
  pitch: number;
  roll: number;
  damage: number;
  burning: boolean;
  frozen: boolean;
  stance: number;
  parts: Parts;
}

/** Articulated parts, by class plus metric. */
export interface Parts {
  get(type: number): number | undefined;
}

export interface Frame {
  playing: boolean;
  live: boolean;
  /** Following the end of a live recording. */
  caughtUp: boolean;
  /** Frames of one epoch lie on one straight line of position against time. */
  epoch: number;
  position: number;
  speed: number;
  duration: number;
  counter: number;
  entities: Entity[];
}

/** Decodes a frame. It throws if the frame is cut short or uses a handle that was never described. */
export function decodeFrame(buffer: ArrayBuffer, descriptions: readonly Description[]): Frame {
  const view = new DataView(buffer);
  if (view.getUint8(0) !== LAYOUT) throw new Error(`frame layout ${view.getUint8(0)} is unknown`);
  const count = view.getUint32(4, true);
  const entities: Entity[] = [];
  let partAt = HEADER_BYTES + count * ENTITY_BYTES;
  for (let i = 0, at = HEADER_BYTES; i < count; i++, at += ENTITY_BYTES) {
    const handle = view.getUint32(at, true);
    const is = descriptions[handle];
    if (!is) throw new Error(`entity handle ${handle} was never described`);
    const state = view.getUint8(at + 22);
    const partCount = view.getUint8(at + 23);
    entities.push({
      is,
      x: view.getFloat32(at + 4, true),
      y: view.getFloat32(at + 8, true),
      z: view.getFloat32(at + 12, true),
      heading: view.getInt16(at + 16, true) * RADIANS_PER_UNIT,
      pitch: view.getInt16(at + 18, true) * RADIANS_PER_UNIT,
      roll: view.getInt16(at + 20, true) * RADIANS_PER_UNIT,
      damage: state & 3,
      burning: (state & 4) !== 0,
      frozen: (state & 8) !== 0,
      stance: (state >> 4) & 3,
      parts: new FrameParts(view, partAt, partCount),
    });
    partAt += partCount * PART_BYTES;
  }
  if (partAt > buffer.byteLength) throw new Error("the frame's parts are cut short");
  const flags = view.getUint8(1);
  return {
    playing: (flags & 1) !== 0,
    live: (flags & 2) !== 0,
    caughtUp: (flags & 4) !== 0,
    epoch: view.getUint16(2, true),
    position: view.getFloat64(8, true),
    speed: view.getFloat64(16, true),
    duration: view.getFloat64(24, true),
    counter: view.getFloat64(32, true),
    entities,
  };
}

/** Looks parts up in the frame's own bytes. Few are ever asked for, and a crowd has thousands. */
class FrameParts implements Parts {
  constructor(
    private readonly view: DataView,
    private readonly start: number,
    private readonly count: number,
  ) {}

  get(type: number): number | undefined {
    for (let i = 0, at = this.start; i < this.count; i++, at += PART_BYTES) {
      if (this.view.getUint32(at, true) !== type) continue;
      const value = this.view.getFloat32(at + 4, true);
      if (Number.isFinite(value)) return value;
    }
    return undefined;
  }
}
