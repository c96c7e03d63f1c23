import { showMap } from "../session/preferences";
import type { Session } from "../session/session";

/** The map's attribution, while the map is on show. */
export function MapCredit({ session }: { session: Session }) {
  const credit = session.recording.value.origin && showMap.value && session.server.map?.attribution;
  return credit ? <span class="readout">{credit}</span> : null;
}
