import { TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";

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
