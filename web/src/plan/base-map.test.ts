import { expect, it } from "vitest";
import { baseMapLayer } from "./base-map";

it("draws a map from afar only if that takes few tiles", () => {
  const map = { name: "Range", min_zoom: 14, max_zoom: 16 };
  expect(baseMapLayer(map, 45).getMaxResolution()).toBeCloseTo(27, 0);
  expect(baseMapLayer({ ...map, bounds: [0, 40, 10, 50] }, 45).getMaxResolution()).toBeCloseTo(27, 0);
  expect(baseMapLayer({ ...map, bounds: [7, 45, 7.1, 45.1] }, 45).getMaxResolution()).toBe(Infinity);
  expect(baseMapLayer({ ...map, min_zoom: 0 }, 45).getMaxResolution()).toBe(Infinity);
});
