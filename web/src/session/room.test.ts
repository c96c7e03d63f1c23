import { afterEach, expect, it, vi } from "vitest";
import { Room } from "./room";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

it("reads what waited while the page stood still, before it gives the server up", () => {
  const socket = { close() {}, onmessage(_: { data: string }) {} };
  vi.useFakeTimers();
  vi.stubGlobal("location", { href: "http://127.0.0.1/" });
  vi.stubGlobal("WebSocket", new Proxy(Object, { construct: () => socket }));
  const room = new Room({ id: "a.db" }, "main", undefined, () => {});

  vi.advanceTimersToNextTimer();
  expect(room.link.value.state).toBe("joining");
  socket.onmessage({ data: '{"type": "changed"}' });
  vi.advanceTimersByTime(9000);
  expect(room.link.value.state).toBe("joining");
  vi.advanceTimersByTime(3000);
  expect(room.link.value.state).toBe("lost");
  room.dispose();
});
