import { expect, it } from "vitest";
import { keepingInView, wholeRange, zoomed } from "./range";
import { targetAt } from "./rows";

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

it("picks the nearest event, and a bookmark before the trial around it", () => {
  const targets = [
    { left: 0, right: 20, text: "trial" },
    { left: 2, right: 10, text: "first", goTo: 1 },
    { left: 6, right: 14, text: "second", goTo: 2 },
  ];
  expect([7, 9, 18, 30].map((x) => targetAt(targets, x)?.text)).toEqual([
    "first",
    "second",
    "trial",
    undefined,
  ]);
});
