import { computed, effect, signal } from "@preact/signals";
import { Feed } from "../api/feed";
import type { Params } from "../api/http";
import type { Activity, Clips, Events } from "../api/types";
import { clamp } from "../lib/math";
import type { Session } from "../session/session";
import { keepingInView, placed, type Range, wholeRange, zoomed } from "./range";

const PIXELS_A_BIN = 4;
const MOST_LISTED = 1500;

/** The timeline's zoom, and the windows of the recording that it shows. */
export class TimelineView {
  /** The width of the rows' canvases. */
  readonly width = signal(0);
  readonly hover = signal<{ at: number; text: string | undefined } | undefined>(undefined);
  private readonly zoom = signal<Range | undefined>(undefined);
  private readonly end = computed(() => {
    const { transport } = this.session;
    return wholeRange(transport.duration.value, transport.live.value).to;
  });
  readonly whole = computed<Range>(() => ({ from: 0, to: this.end.value }));
  readonly range = computed(() => this.zoom.value ?? this.whole.value);
  readonly zoomedIn = computed(() => this.zoom.value !== undefined);

  readonly activity: Feed<Activity>;
  readonly events: Feed<Events>;
  readonly clips: Feed<Clips>;
  private readonly stopFollowing: () => void;

  constructor(private readonly session: Session) {
    const feed = <T>(path: string, params: () => Params) =>
      new Feed<T>(
        () => {
          const { from, to } = this.range.value;
          return this.width.value > 0
            ? session.room.url(path, { from_s: from, to_s: to + 1e-6, ...params() })
            : undefined;
        },
        { revision: () => session.room.revision.value, restMs: 200 },
      );
    this.activity = feed("/activity", () => ({
      bins: clamp(Math.round(this.width.value / PIXELS_A_BIN), 1, 2000),
    }));
    this.events = feed("/events", () => ({ limit: MOST_LISTED }));
    this.clips = feed("/clips", () => ({ limit: MOST_LISTED }));

    // The page turns when the playhead leaves it, or jumps, but not because the viewer has panned away.
    let last = 0;
    this.stopFollowing = effect(() => {
      const [position, zoom] = [session.transport.position.value, this.zoom.peek()];
      const jumped =
        !session.transport.playing.peek() ||
        Math.abs(position - last) > Math.abs(session.transport.speed.peek());
      if (zoom && (jumped || (last >= zoom.from && last <= zoom.to))) {
        this.zoom.value = keepingInView(zoom, position, this.whole.peek());
      }
      last = position;
    });
  }

  dispose(): void {
    this.stopFollowing();
    for (const feed of [this.activity, this.events, this.clips]) feed.dispose();
  }

  x(seconds: number): number {
    const { from, to } = this.range.value;
    return ((seconds - from) / (to - from)) * this.width.value;
  }

  timeAt(x: number): number {
    const { from, to } = this.range.peek();
    return from + clamp(x / this.width.peek(), 0, 1) * (to - from);
  }

  /** Zooms about an instant: by default the playhead, if it is in sight. */
  zoomBy(factor: number, about = this.session.transport.position.peek()): void {
    const range = this.range.peek();
    this.zoom.value = zoomed(range, factor, clamp(about, range.from, range.to), this.whole.peek());
  }

  panBy(pixels: number): void {
    const zoom = this.zoom.peek();
    if (!zoom) return;
    const length = zoom.to - zoom.from;
    this.zoom.value = placed(zoom.from + (pixels / this.width.peek()) * length, length, this.whole.peek());
  }

  showAll(): void {
    this.zoom.value = undefined;
  }
}
