// The JSON of the routes that aar hub adds. docs/sites.md describes them.

export interface Hub {
  /** New at each start of the hub. */
  hub: string;
  /** The recording's ID. */
  file: string;
  /** What a site gives to --hub. */
  address: string;
  /** Why NATS is not working; empty if it is. */
  trouble: string;
  /** Of all sites, before copies are left out. */
  datagrams: number;
  bytes: number;
  /** -1 if unknown. */
  free_bytes: number;
  duration_s: number;
  /** Late data is being worked into events and keyframes. */
  rebuilding: boolean;
  /** False once the console has stopped it. */
  recording: boolean;
  playback: boolean;
  /** The trial that is running. */
  trial: { number: number; name: string; recess: boolean } | null;
  next_trial: string;
  sites: Site[];
}

export interface Site {
  name: string;
  state: "recording" | "waiting" | "draining" | "stopped" | "lost" | "absent";
  /** Since its last report, which gave all that follows. */
  silent_s: number;
  /** Datagrams a second. */
  rate: number;
  datagrams: number;
  lost: number;
  loss_known: boolean;
  /** Datagrams that are not yet in the hub's archive. */
  backlog: number;
  behind_s: number;
  /** What to add to the site's clock to get the hub's. */
  clock: { offset_s: number; uncertainty_s: number; drift_ppm: number } | null;
  free_bytes: number;
  microphones: { channel: string; level_db: number; open: boolean }[];
  playback: "off" | "ready" | "playing" | "paused" | "failed";
}

export type Level = "info" | "warning" | "error";

export interface Log {
  hub: string;
  /** Oldest first. The site is empty for the hub's own. */
  lines: { number: number; time: string; site: string; level: Level; text: string }[];
}

export type HubCommand =
  | { do: "record" | "playback"; on: boolean }
  | { do: "start" | "pause" | "stop"; name?: string; exercise?: number }
  | { do: "next-trial"; name: string }
  | { do: "mark"; name?: string; note?: string };

export interface Outcome {
  text: string;
  sites: { site: string; error?: string }[];
}
