import { type Signal, signal } from "@preact/signals";

/**
 * A signal that the browser remembers, for good or (with "tab") until the tab closes.
 * Where storage is forbidden or full it is an ordinary signal.
 */
export function stored<T extends string | number | boolean>(
  name: string,
  initial: T,
  scope: "browser" | "tab" = "browser",
): Signal<T> {
  const key = `hotwash.${name}`;
  const storage = () => (scope === "tab" ? sessionStorage : localStorage);
  const value = signal(initial);
  try {
    const kept: unknown = JSON.parse(storage().getItem(key) ?? "null");
    if (typeof kept === typeof initial) value.value = kept as T;
  } catch {
    // The initial value stands.
  }
  value.subscribe((next) => {
    try {
      storage().setItem(key, JSON.stringify(next));
    } catch {
      // It lasts as long as the page.
    }
  });
  return value;
}
