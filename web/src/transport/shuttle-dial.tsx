import { useRef } from "preact/hooks";
import { formatSpeed } from "../lib/format";
import { clamp, DEGREE } from "../lib/math";
import { MAX_SPEED, MIN_SPEED, nextNotch, type Transport } from "../session/transport";
import { speedAt, turnOf } from "./shuttle-scale";

const SWEEP = 140 * DEGREE;
const RADIUS = 41;
/** The drag, in pixels, that turns the dial from the centre to its end. */
const FULL_DRAG = 220;
const TICKS = [0, 1, 10, 100, 1000, -1, -10, -100, -1000];

function point(turn: number, radius: number): string {
  return `${(Math.sin(turn * SWEEP) * radius).toFixed(2)} ${(-Math.cos(turn * SWEEP) * radius).toFixed(2)}`;
}

function arc(from: number, to: number): string {
  const large = Math.abs(to - from) * SWEEP > Math.PI ? 1 : 0;
  return `M${point(from, RADIUS)}A${RADIUS} ${RADIUS} 0 ${large} ${to > from ? 1 : 0} ${point(to, RADIUS)}`;
}

/** One notch along the dial, through the pause at its centre. */
function notched(speed: number, direction: 1 | -1): number {
  if (speed === 0) return direction * 0.1;
  if (Math.sign(speed) === direction) return nextNotch(speed, 1);
  return Math.abs(speed) <= MIN_SPEED ? 0 : nextNotch(speed, -1);
}

/** Any speed in either direction: drag it sideways, roll the wheel, or use the arrow keys. */
export function ShuttleDial({ transport, enabled }: { transport: Transport; enabled: boolean }) {
  const speed = transport.playing.value ? transport.speed.value : 0;
  const turn = turnOf(speed);
  const grip = useRef<{ x: number; turn: number; sent: number } | undefined>(undefined);
  return (
    <div
      class="dial"
      role="slider"
      tabIndex={0}
      title="Shuttle: drag left or right"
      aria-label="Shuttle"
      aria-disabled={!enabled}
      aria-valuemin={-MAX_SPEED}
      aria-valuemax={MAX_SPEED}
      aria-valuenow={speed}
      aria-valuetext={speed === 0 ? "paused" : formatSpeed(speed)}
      onPointerDown={(event) => {
        if (!transport.allowed()) return;
        // It must not take the focus, or the arrow keys would stop stepping after each use.
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        grip.current = { x: event.clientX, turn, sent: speed };
      }}
      onPointerMove={(event) => {
        if (!grip.current) return;
        const next = speedAt(clamp(grip.current.turn + (event.clientX - grip.current.x) / FULL_DRAG, -1, 1));
        if (next !== grip.current.sent) transport.shuttle(next);
        grip.current.sent = next;
      }}
      onLostPointerCapture={() => {
        grip.current = undefined;
      }}
      onWheel={(event) => transport.shuttle(notched(speed, event.deltaY < 0 ? 1 : -1))}
      onKeyDown={(event) => {
        if (!event.key.startsWith("Arrow")) return;
        event.preventDefault();
        transport.shuttle(notched(speed, event.key === "ArrowRight" || event.key === "ArrowUp" ? 1 : -1));
      }}
    >
      <svg viewBox="-50 -50 100 92" aria-hidden="true">
        <path class="dial-track" d={arc(-1, 1)} />
        <path class={`dial-value ${speed < 0 ? "reverse" : ""}`} d={arc(0, turn)} />
        <path
          class="dial-ticks"
          d={TICKS.map((t) => `M${point(turnOf(t), 36)}L${point(turnOf(t), 46)}`).join("")}
        />
        <circle class="dial-knob" r="29" />
        <path class="dial-pointer" d={`M${point(turn, 11)}L${point(turn, 24)}`} />
      </svg>
    </div>
  );
}
