import { signal } from "@preact/signals";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { Feed } from "./feed";

let asked: { url: string; answer: (response: Response) => void }[];

beforeEach(() => {
  asked = [];
  vi.useFakeTimers();
  vi.stubGlobal("fetch", (url: string) => new Promise((answer) => asked.push({ url, answer })));
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

async function answer(body: unknown, status = 200): Promise<void> {
  asked.at(-1)?.answer({ ok: status < 400, status, json: async () => body } as Response);
  await vi.advanceTimersByTimeAsync(1000);
}

it("skips the URLs that were passed while a request was under way", async () => {
  const at = signal(0);
  const feed = new Feed<string>(() => `/at/${at.value}`);
  for (let i = 1; i <= 100; i++) at.value = i;
  await answer("first");
  await answer("last");
  expect(asked.map((a) => a.url)).toEqual(["/at/0", "/at/100"]);
  expect(feed.data.value).toBe("last");
});

it("fetches the same URL again only for a new revision", async () => {
  const [at, revision] = [signal(0), signal(0)];
  new Feed(() => `/window/${Math.floor(at.value / 10)}`, { revision: () => revision.value });
  await answer("first");
  at.value = 5;
  expect(asked).toHaveLength(1);
  revision.value++;
  expect(asked).toHaveLength(2);
});

it("keeps the last answer beside the server's refusal", async () => {
  const at = signal(0);
  const feed = new Feed<string>(() => `/at/${at.value}`);
  await answer("good");
  at.value++;
  await answer({ error: "block 7 is damaged" }, 422);
  expect(feed.data.value).toBe("good");
  expect(feed.error.value).toMatchObject({ message: "block 7 is damaged", status: 422 });
});

it("drops an answer that is no longer wanted", async () => {
  const url = signal<string | undefined>("/trails");
  const feed = new Feed<string>(() => url.value);
  url.value = undefined;
  await answer("late");
  expect(feed.data.value).toBeUndefined();
});

it.each([
  [503, 2],
  [422, 1],
])("after a status of %d has asked %d times", async (status, times) => {
  new Feed(() => "/events");
  await answer({ error: "no" }, status);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(asked).toHaveLength(times);
});
