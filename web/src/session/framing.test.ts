import { expect, it } from "vitest";
import { focusOn, keepInSight } from "./framing";

const open = { walls: [], zones: [] };
const at = (x: number, y = 0) => ({ x, y, z: 0 });

it("holds still until something leaves the picture", () => {
  const first = keepInSight(undefined, open, [at(0), at(1000)]);
  expect(keepInSight(first, open, [at(400), at(1040)])).toBe(first);
  expect(keepInSight(first, open, [at(400), at(2000)])?.east).toBeGreaterThan(2000);
});

it("ignores one entity on the far side of the world", () => {
  const bounds = keepInSight(undefined, open, [at(0), at(100), at(200), at(300), at(5_000_000)]);
  expect(bounds?.east).toBeLessThan(1000);
});

it("fits a wide exercise to a wide picture by its width", () => {
  const { span } = focusOn({ west: 0, east: 4000, south: 0, north: 100, floor: 0 }, 2);
  expect(span * 2).toBeGreaterThan(4000);
  expect(span * 2).toBeLessThan(5000);
});
