import { useComputed, useSignal } from "@preact/signals";
import {
  AudioLines,
  Box,
  Layers,
  Map as MapIcon,
  Maximize,
  Minus,
  Plus,
  Ruler,
  ScanEye,
  Volume2,
  WifiOff,
  X,
} from "lucide-preact";
import type { FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button, Check } from "../parts/controls";
import { PlanView } from "../plan/plan-view";
import {
  lowWalls,
  showGrid,
  showLabels,
  showMap,
  showZones,
  TRAIL_LENGTHS,
  trailSeconds,
} from "../session/preferences";
import type { Session } from "../session/session";
import { CAMERA_MODES } from "../session/viewpoint";
import { chooseCamera } from "./keys";

const MOST_CALLS_SHOWN = 4;

type Props = { session: Session };

/** The picture, and what floats over it. */
export function Stage({ session }: Props) {
  return (
    <section class="stage" aria-label="Picture">
      {session.camera.view.value === "plan" ? (
        <PlanView session={session} />
      ) : (
        <LazyStealthView session={session} />
      )}
      <ViewTools session={session} />
      <Calls session={session} />
      <Notices session={session} />
    </section>
  );
}

/** The 3D engine is most of the page's weight, so it is fetched only when asked for. */
function LazyStealthView({ session }: Props) {
  const [loaded, setLoaded] = useState<{ StealthView: FunctionComponent<Props> } | "failed">();
  useEffect(() => {
    import("../stealth/stealth-view").then(setLoaded, () => setLoaded("failed"));
  }, []);
  if (typeof loaded === "object") return <loaded.StealthView session={session} />;
  return (
    <p class="view view-message">
      {loaded ? "The 3D view could not be loaded. Reload the page." : "Loading the 3D view…"}
    </p>
  );
}

function ViewTools({ session }: Props) {
  const { camera, room } = session;
  const plan = camera.view.value === "plan";
  const ownCamera =
    room.joined.value && !camera.followsLeader.value && !room.leads.value && room.leader.value !== undefined;
  return (
    <>
      <div class="view-tools">
        <div class="tool-group">
          <Button
            label="Plan view"
            text="Plan"
            keys="V"
            icon={MapIcon}
            pressed={plan}
            onClick={() => camera.setView("plan")}
          />
          <Button
            label="3D view"
            text="3D"
            keys="V"
            icon={Box}
            pressed={!plan}
            onClick={() => camera.setView("3d")}
          />
        </div>
        {!plan && (
          <div class="tool-group">
            {CAMERA_MODES.map((mode, i) => (
              <Button
                key={mode}
                label={mode.replace(/^./, (first) => first.toUpperCase())}
                keys={String(i + 1)}
                pressed={camera.mode.value === mode}
                onClick={() => chooseCamera(session, mode)}
              />
            ))}
          </div>
        )}
        {ownCamera && (
          <div class="tool-group">
            <Button
              label="Follow the leader's camera"
              text="Follow the leader's camera"
              icon={ScanEye}
              onClick={() => {
                camera.followsLeader.value = true;
              }}
            />
          </div>
        )}
      </div>
      <div class="side-tools tool-group">
        <Button label="Zoom in" keys="+" icon={Plus} onClick={() => camera.zoom(1 / 1.5)} />
        <Button label="Zoom out" keys="−" icon={Minus} onClick={() => camera.zoom(1.5)} />
        <Button label="Show everything" keys="0" icon={Maximize} onClick={() => camera.fit()} />
        <Button
          label="Measure"
          keys="D"
          icon={Ruler}
          pressed={plan && session.measuring.value}
          onClick={() => session.toggleMeasuring()}
        />
        <button
          type="button"
          class="button icon-only"
          popovertarget="layers"
          aria-label="Layers"
          title="Layers"
        >
          <Layers aria-hidden="true" />
        </button>
      </div>
      <LayerMenu session={session} />
    </>
  );
}

function LayerMenu({ session }: Props) {
  const { map } = session.server;
  return (
    <div id="layers" class="menu layer-menu" popover="auto">
      <Check label="Labels" value={showLabels} />
      <Check label="Grid" value={showGrid} />
      <Check label="Zones" value={showZones} />
      {session.camera.view.value === "3d" && session.recording.value.walls.length > 0 && (
        <Check label="Low walls" value={lowWalls} />
      )}
      {map && session.recording.value.origin && <Check label={`Map: ${map.name}`} value={showMap} />}
      <label class="field-inline">
        Trails
        <select
          value={trailSeconds.value}
          onChange={(event) => {
            trailSeconds.value = Number(event.currentTarget.value);
          }}
        >
          {TRAIL_LENGTHS.map((seconds) => (
            <option key={seconds} value={seconds}>
              {seconds === 0 ? "None" : seconds < 60 ? `${seconds} s` : `${seconds / 60} min`}
            </option>
          ))}
        </select>
      </label>
    </div>
  );
}

/** Who is talking now, like a caption: some speakers have no entity to mark. */
function Calls({ session }: Props) {
  // As text, so that the list is drawn again only when it differs.
  const text = useComputed(() => {
    const { lanes } = session.recording.value;
    const calls = session.nearby.calls(session.transport.position.value).slice(0, MOST_CALLS_SHOWN);
    return JSON.stringify(
      calls.map((c) => [c.speaker, c.unplayable ?? lanes.find((l) => l.id === c.lane)?.name ?? ""]),
    );
  });
  return (
    <ul class="calls" aria-label="Talking now">
      {(JSON.parse(text.value) as [string, string][]).map(([speaker, lane]) => (
        <li key={speaker + lane}>
          <AudioLines aria-hidden="true" />
          <b>{speaker}</b>
          {lane !== speaker && lane && <span>{lane}</span>}
        </li>
      ))}
    </ul>
  );
}

function Notices({ session }: Props) {
  const { room, speaker, notice } = session;
  const link = room.link.value;
  const { warnings, lanes } = session.recording.value;
  const dismissed = useSignal<string[]>([]);
  const empty = useComputed(() => room.joined.value && room.frame.value?.entities.length === 0);
  const troubles = [...warnings, speaker.failure.value && `No sound: ${speaker.failure.value}`].filter(
    (text) => text && !dismissed.value.includes(text),
  );
  return (
    <div class="notices" role="status">
      {link.state === "lost" && (
        <p class="notice bad">
          <WifiOff aria-hidden="true" />
          Lost the server. Rejoining…
        </p>
      )}
      {link.state === "refused" && <p class="notice bad">{link.reason}</p>}
      {troubles.map((text) => (
        <p key={text} class="notice">
          {text}
          <Button
            label="Dismiss"
            icon={X}
            onClick={() => {
              dismissed.value = [...dismissed.value, text];
            }}
          />
        </p>
      ))}
      {speaker.blocked.value && lanes.length > 0 && session.transport.playing.value && (
        <p class="notice">
          <Volume2 aria-hidden="true" />
          Click anywhere to turn the sound on.
        </p>
      )}
      {notice.value && <p class="notice">{notice.value}</p>}
      {empty.value && <p class="notice quiet">No entities at this instant.</p>}
    </div>
  );
}
