import { Vector3 } from "three";
import { clamp } from "../lib/math";
import type { Camera } from "../session/camera";
import { direction, distanceFor } from "./aim";

const DEGREES_A_PIXEL = 0.3;
const CLICK_SLOP = 4;
/** Keys that fly the free camera, by their place on the keyboard: right, forward and up. */
const FLIGHT = new Map<string, [number, number, number]>([
  ["KeyW", [0, 1, 0]],
  ["KeyS", [0, -1, 0]],
  ["KeyA", [-1, 0, 0]],
  ["KeyD", [1, 0, 0]],
  ["KeyE", [0, 0, 1]],
  ["KeyQ", [0, 0, -1]],
]);

/** Turns the pointer and the flying keys into changes of viewpoint. */
export class Steering {
  private readonly listeners = new AbortController();
  private readonly held = new Set<string>();
  private drag: { x: number; y: number; travelled: number; pans: boolean } | undefined;
  private flight = 0;

  constructor(
    private readonly element: HTMLElement,
    private readonly camera: Camera,
    onClick: (x: number, y: number) => void,
  ) {
    const { signal } = this.listeners;
    const on = <K extends keyof HTMLElementEventMap>(type: K, run: (event: HTMLElementEventMap[K]) => void) =>
      element.addEventListener(type, run, { signal, passive: false });
    on("contextmenu", (event) => event.preventDefault());
    on("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      this.drag = {
        x: event.clientX,
        y: event.clientY,
        travelled: 0,
        pans: event.button !== 0 || event.shiftKey,
      };
    });
    on("pointermove", (event) => this.move(event));
    on("pointerup", (event) => {
      if (this.drag && !this.drag.pans && this.drag.travelled < CLICK_SLOP)
        onClick(event.offsetX, event.offsetY);
    });
    on("lostpointercapture", () => {
      this.drag = undefined;
    });
    on("dblclick", () => camera.setFollow(true));
    on("wheel", (event) => {
      event.preventDefault();
      if (camera.mode.peek() === "free") this.fly(0, -event.deltaY / 800, 0);
      else camera.zoom(2 ** (event.deltaY / 400));
    });
    // Captured, because A and D mean something else outside the free camera.
    addEventListener("keydown", (event) => this.press(event), { signal, capture: true });
    addEventListener("keyup", (event) => this.held.delete(event.code), { signal });
    addEventListener("blur", () => this.held.clear(), { signal });
  }

  dispose(): void {
    this.listeners.abort();
    cancelAnimationFrame(this.flight);
  }

  private move({ clientX: x, clientY: y }: PointerEvent): void {
    const { drag } = this;
    if (!drag) return;
    const [right, down] = [x - drag.x, y - drag.y];
    Object.assign(drag, { x, y, travelled: drag.travelled + Math.hypot(right, down) });
    if (drag.travelled < CLICK_SLOP) return;
    const mode = this.camera.mode.peek();
    if (mode === "overhead" || (drag.pans && (mode === "orbit" || mode === "free"))) this.pan(right, down);
    else this.turn(right * DEGREES_A_PIXEL, -down * DEGREES_A_PIXEL);
  }

  /** Drags the ground under the pointer. */
  private pan(right: number, down: number): void {
    const { mode, heading } = this.camera.viewpoint.peek();
    const [focus, facing] = [this.camera.focus(), mode === "overhead" ? 0 : heading];
    const metres = focus.span / this.element.clientHeight;
    const to = new Vector3().copy(focus).addScaledVector(direction(facing + 90, 0), -right * metres);
    to.addScaledVector(direction(facing, 0), down * metres);
    this.camera.change({ focus: { ...focus, x: to.x, y: to.y }, follow: false });
  }

  private turn(right: number, up: number): void {
    const was = this.camera.viewpoint.peek();
    const [heading, pitch] = [
      (was.heading + right) % 360,
      clamp(was.pitch + up, -89, was.mode === "orbit" ? 20 : 80),
    ];
    if (was.mode !== "free") {
      this.camera.change({ heading, pitch });
      return;
    }
    // The free camera turns where it stands, so it is the focus that swings round.
    const focus = this.camera.focus();
    const swing = direction(heading, pitch).sub(direction(was.heading, was.pitch));
    const { x, y, z } = new Vector3().copy(focus).addScaledVector(swing, distanceFor(focus.span));
    this.camera.change({ heading, pitch, focus: { x, y, z, span: focus.span } });
  }

  /** Moves the free camera, in units of the span. */
  private fly(right: number, forward: number, up: number): void {
    const { heading, pitch } = this.camera.viewpoint.peek();
    const focus = this.camera.focus();
    const step = direction(heading, pitch)
      .multiplyScalar(forward)
      .addScaledVector(direction(heading + 90, 0), right);
    step.z += up;
    const { x, y, z } = step.multiplyScalar(focus.span).add(focus);
    this.camera.change({ focus: { x, y, z, span: focus.span } });
  }

  private press(event: KeyboardEvent): void {
    const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (this.camera.mode.peek() !== "free" || !FLIGHT.has(event.code) || typing || modified) return;
    event.preventDefault();
    this.held.add(event.code);
    if (this.flight === 0) this.glide(performance.now() - 16);
  }

  private glide(last: number): void {
    const now = performance.now();
    const sum = new Vector3();
    for (const code of this.held) sum.add(new Vector3(...(FLIGHT.get(code) ?? [])));
    sum.multiplyScalar(Math.min(now - last, 200) / 2500);
    if (this.held.size > 0) this.fly(sum.x, sum.y, sum.z);
    this.flight = this.held.size > 0 ? requestAnimationFrame(() => this.glide(now)) : 0;
  }
}
