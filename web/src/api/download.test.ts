import { expect, it } from "vitest";
import { attachmentName } from "./download";

it.each([
  ["attachment; filename=day.pcap", "day.pcap"],
  ['attachment; filename="day 2; \\"red\\".html"', 'day 2; "red".html'],
  ["attachment; filename*=utf-8''D%C3%ADa%202%20%2550.zip", "Día 2 %50.zip"],
  ["attachment", ""],
])("names the file of %s", (header, name) => {
  expect(attachmentName(header)).toBe(name);
});
