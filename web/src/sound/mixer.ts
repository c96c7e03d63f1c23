import { type Signal, signal } from "@preact/signals";

/** Which lanes this viewer hears. As on a mixing desk, any solo silences the lanes without one. */
export class Mixer {
  readonly muted = signal<ReadonlySet<string>>(new Set());
  readonly soloed = signal<ReadonlySet<string>>(new Set());

  audible(lane: string): boolean {
    const soloed = this.soloed.value;
    return soloed.size > 0 ? soloed.has(lane) : !this.muted.value.has(lane);
  }

  toggleMute(lane: string): void {
    toggle(this.muted, lane);
  }

  toggleSolo(lane: string): void {
    toggle(this.soloed, lane);
  }
}

function toggle(lanes: Signal<ReadonlySet<string>>, lane: string): void {
  const next = new Set(lanes.value);
  if (!next.delete(lane)) next.add(lane);
  lanes.value = next;
}
