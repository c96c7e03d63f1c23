import { expect, it } from "vitest";
import { speedAt, turnOf } from "./shuttle-scale";

it("runs from full reverse through a pause to full speed, never turning back", () => {
  const speeds = Array.from({ length: 401 }, (_, i) => speedAt((i - 200) / 200));
  expect([speeds[0], speeds[200], speeds[210], speeds[400]]).toEqual([-1000, 0, 0.01, 1000]);
  expect(speeds).toEqual(speeds.toSorted((a, b) => a - b));
});

it.each([-64, -1, 0.25, 1, 8])("points at %d where it gives it", (speed) => {
  expect(speedAt(turnOf(speed))).toBe(speed);
});

it("settles on normal speed when near it", () => {
  expect(speedAt(turnOf(1.1))).toBe(1);
});
