import { expect, it } from "vitest";
import { keepingInView, wholeRange, zoomed } from "./range";

const whole = { from: 0, to: 1000 };

it("zooms about the pointer, and back out to the whole", () => {
  expect(zoomed(whole, 0.1, 250, whole)).toEqual({ from: 225, to: 325 });
  expect(zoomed({ from: 900, to: 1000 }, 4, 910, whole)).toEqual({ from: 600, to: 1000 });
  expect(zoomed({ from: 0, to: 600 }, 2, 0, whole)).toBeUndefined();
});

it("turns the page in the direction of play", () => {
  const page = { from: 100, to: 200 };
  expect(keepingInView(page, 150, whole)).toBe(page);
  expect(keepingInView(page, 201, whole)).toEqual({ from: 186, to: 286 });
  expect(keepingInView(page, 99, whole)).toEqual({ from: 14, to: 114 });
});

it("leaves a live recording room to grow, and seldom rescales", () => {
  const ends = Array.from({ length: 3600 }, (_, s) => wholeRange(s, true).to);
  expect(ends.every((end, s) => end > s)).toBe(true);
  expect(new Set(ends).size).toBeLessThan(30);
});
