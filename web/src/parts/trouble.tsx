import { useSignal } from "@preact/signals";
import { TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { useFeed } from "../lib/hooks";

const RETRY_MS = 2000;

/** Fetches what a page cannot open without, and keeps trying while the server is away or busy. */
export function useOpening<T>(url: string) {
  const attempt = useSignal(0);
  const feed = useFeed<T>(() => url, { revision: () => attempt.value });
  const error = feed.error.value;
  useEffect(() => {
    if (error?.status !== 0 && error?.status !== 503) return;
    const timer = setTimeout(() => attempt.value++, RETRY_MS);
    return () => clearTimeout(timer);
  }, [error, attempt]);
  return { data: feed.data.value, error };
}

export function Opening({ name = "the review" }: { name?: string }) {
  return (
    <main class="message-page" aria-busy="true">
      <div class="spinner" />
      <h1>Opening {name}…</h1>
    </main>
  );
}

export function Trouble(props: { title: string; detail: string; children?: ComponentChildren }) {
  return (
    <main class="message-page">
      <TriangleAlert class="trouble-icon" />
      <h1>{props.title}</h1>
      <p role="alert">{props.detail}</p>
      {props.children}
    </main>
  );
}
