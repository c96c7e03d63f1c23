import { expect, test } from "vitest";
import { decodeViewpoint } from "./viewpoint";

test("a link through an entity's eyes looks ahead unless it says otherwise", () => {
  expect(decodeViewpoint("view=eyes&follow=1/1:1:1")).toMatchObject({ heading: 0, pitch: 0 });
  expect(decodeViewpoint("view=eyes&follow=1/1:1:1&look=10,-5")).toMatchObject({ heading: 10, pitch: -5 });
});
