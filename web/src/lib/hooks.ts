import { type ReadonlySignal, type Signal, useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { Feed, type FeedOptions } from "../api/feed";
import { throttle } from "./pace";

/** Makes something once for the life of a component, and disposes of it after. */
export function useOwned<T extends { dispose(): void }>(make: () => T): T {
  const owned = useMemo(make, []);
  useEffect(() => () => owned.dispose(), [owned]);
  return owned;
}

/** A Feed for the life of a component. The URL may depend on signals, but not on props that change. */
export function useFeed<T>(url: () => string | undefined, options?: FeedOptions): Feed<T> {
  return useOwned(() => new Feed<T>(url, options));
}

/** A count that rises every ms, for a Feed's revision. */
export function useTick(ms: number): Signal<number> {
  const tick = useSignal(0);
  useEffect(() => {
    const timer = setInterval(() => tick.value++, ms);
    return () => clearInterval(timer);
  }, [tick, ms]);
  return tick;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Hotwash`;
  }, [title]);
}

/** An element's width in CSS pixels, as a signal. */
export function useWidth(ref: RefObject<HTMLElement | null>) {
  const width = useSignal(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      width.value = entry?.contentRect.width ?? 0;
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ref, width]);
  return width;
}

/** A signal's value at most every ms, ending with the latest. */
export function useSampled<T>(source: ReadonlySignal<T>, ms: number): ReadonlySignal<T> {
  const sampled = useSignal(source.peek());
  useEffect(
    () =>
      source.subscribe(
        throttle(ms, (value: T) => {
          sampled.value = value;
        }),
      ),
    [source, sampled, ms],
  );
  return sampled;
}
