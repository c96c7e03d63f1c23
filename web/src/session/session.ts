import { computed, effect, type Signal, signal } from "@preact/signals";
import { Feed } from "../api/feed";
import { messageOf, type Params, recordingUrl, sendJson } from "../api/http";
import type { Recording, Server } from "../api/types";
import { formatPosition } from "../lib/format";
import { throttle } from "../lib/pace";
import { type ReviewRoute, reviewLink } from "../route";
import { Mixer } from "../sound/mixer";
import { Speaker } from "../sound/speaker";
import { Camera } from "./camera";
import { Nearby } from "./nearby";
import { Room } from "./room";
import { Transport } from "./transport";

const NOTICE_MS = 5000;

export type PanelName = "entities" | "events" | "statistics" | "marks" | "room";
export type DialogName = "help" | "share" | "download";

/** One viewer's review of one recording: all the state that the parts of the page share. */
export class Session {
  readonly recording: Signal<Recording>;
  readonly room: Room;
  readonly transport: Transport;
  readonly camera: Camera;
  readonly nearby: Nearby;
  readonly mixer = new Mixer();
  readonly speaker: Speaker;

  readonly notice = signal("");
  readonly panel = signal<PanelName>("events");
  readonly dialog = signal<DialogName | undefined>(undefined);
  readonly measuring = signal(false);
  /** The position a few times a second, for lists and tables, which nobody reads faster. */
  readonly slowPosition = signal(0);
  readonly trial = computed(() =>
    this.recording.value.trials.findLast((t) => t.start_s <= this.slowPosition.value),
  );

  private noticeTimer: ReturnType<typeof setTimeout> | undefined;
  private readonly cleanups: (() => void)[];

  constructor(
    readonly server: Server,
    recording: Recording,
    route: ReviewRoute,
  ) {
    const notify = (text: string) => this.notify(text);
    this.recording = signal(recording);
    this.room = new Room({ id: recording.id, sites: route.sites }, route.room, route.at, notify);
    this.transport = new Transport(this.room, notify);
    this.camera = new Camera(this.room, this.recording, route.viewpoint);
    this.nearby = new Nearby(this.room, this.transport, this.camera);
    this.speaker = new Speaker(this.recording, this.room, this.mixer);

    const details = new Feed<Recording>(() => (this.room.revision.value > 0 ? this.url("") : undefined), {
      revision: () => this.room.revision.value,
    });
    const slowly = throttle(250, (position: number) => {
      this.slowPosition.value = position;
    });
    let linked = route.at;
    this.cleanups = [
      () => details.dispose(),
      effect(() => {
        if (details.data.value) this.recording.value = details.data.value;
      }),
      effect(() => slowly(this.transport.position.value)),
      // A link to a moment in a room that is already open moves the room, if this viewer leads it.
      effect(() => {
        if (!this.room.joined.value || linked === undefined) return;
        if (this.room.leads.peek() && this.transport.position.peek() !== linked) this.transport.seek(linked);
        linked = undefined;
      }),
    ];
  }

  dispose(): void {
    clearTimeout(this.noticeTimer);
    for (const cleanup of this.cleanups) cleanup();
    for (const part of [this.speaker, this.nearby, this.camera, this.room]) part.dispose();
  }

  /** The URL of one of this recording's routes; none while the server is away, which rests the feeds. */
  url(path: string, params?: Params): string | undefined {
    return this.room.joined.value ? recordingUrl(this.room.source, path, params) : undefined;
  }

  /** A link to this moment and viewpoint in a room, or with "" in a private review. */
  linkHere(room: string): string {
    const [at, viewpoint] = [this.transport.position.peek(), this.camera.viewpoint.peek()];
    return reviewLink({ ...this.room.source, room, at, viewpoint });
  }

  /** Measuring is done on the plan, so it brings the plan up. */
  toggleMeasuring(): void {
    this.measuring.value = !this.measuring.peek();
    if (this.measuring.peek()) this.camera.setView("plan");
  }

  notify(text: string): void {
    this.notice.value = text;
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => {
      this.notice.value = "";
    }, NOTICE_MS);
  }

  /** Changes the recording's bookmarks or trials, and reports whether it worked. */
  async write(
    method: "POST" | "PUT" | "DELETE",
    path: string,
    body?: object,
    params?: Params,
  ): Promise<boolean> {
    try {
      await sendJson(method, recordingUrl(this.room.source, path, params), body);
      this.room.revision.value++;
      return true;
    } catch (error) {
      this.notify(messageOf(error));
      return false;
    }
  }

  async addBookmark(name = "", note = ""): Promise<boolean> {
    if (!this.recording.peek().writable) {
      this.notify(this.whyReadOnly());
      return false;
    }
    const at_s = this.transport.position.peek();
    const added = await this.write("POST", "/bookmarks", { at_s, name, note });
    if (added) this.notify(`Bookmarked ${formatPosition(at_s, 1)}.`);
    return added;
  }

  whyReadOnly(): string {
    if (this.room.source.sites) return "Show all sites to add bookmarks.";
    return this.server.role === "watch"
      ? "This link may only watch, so it cannot add bookmarks."
      : "Bookmarks need an archive that can be written to. Import a capture file with capture --read first.";
  }
}
