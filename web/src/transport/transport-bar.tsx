import { type ReadonlySignal, useComputed, useSignal } from "@preact/signals";
import {
  BookmarkPlus,
  FastForward,
  Pause,
  Play,
  Radio,
  Repeat,
  Rewind,
  SkipBack,
  SkipForward,
  Square,
  StepBack,
  StepForward,
  Volume2,
  VolumeX,
  Zap,
} from "lucide-preact";
import { formatCount, formatPosition, formatSpeed, parsePosition, utcAt } from "../lib/format";
import { Button, onFields } from "../parts/controls";
import { playCues, volume } from "../session/preferences";
import type { Session } from "../session/session";
import { MAX_SPEED, MIN_SPEED } from "../session/transport";
import { audibleAt } from "../sound/speaker";
import { ShuttleDial } from "./shuttle-dial";

type Props = { session: Session };

export function TransportBar({ session }: Props) {
  const { transport } = session;
  const disabled = !session.room.leads.value;
  const playing = transport.playing.value;
  const loop = transport.loop.value;
  return (
    <section class="transport" aria-label="Transport">
      <Clock session={session} />
      <div class="transport-keys">
        <Button
          label="Stop"
          keys="Home"
          icon={Square}
          disabled={disabled}
          onClick={() => transport.do({ do: "stop" })}
        />
        <Button
          label="Previous event"
          keys="["
          icon={SkipBack}
          disabled={disabled}
          onClick={() => transport.do({ do: "event", direction: -1 })}
        />
        <Button
          label="Rewind"
          keys="J"
          icon={Rewind}
          disabled={disabled}
          onClick={() => transport.wind(-1)}
        />
        <Button
          label="Step back"
          keys="←"
          icon={StepBack}
          disabled={disabled}
          onClick={() => transport.do({ do: "step", seconds: -1 })}
        />
        <Button
          class="play"
          label={playing ? "Pause" : "Play"}
          keys="Space"
          icon={playing ? Pause : Play}
          disabled={disabled}
          onClick={() => transport.toggle()}
        />
        <Button
          label="Step forward"
          keys="→"
          icon={StepForward}
          disabled={disabled}
          onClick={() => transport.do({ do: "step", seconds: 1 })}
        />
        <Button
          label="Fast forward"
          keys="L"
          icon={FastForward}
          disabled={disabled}
          onClick={() => transport.wind(1)}
        />
        <Button
          label="Next event"
          keys="]"
          icon={SkipForward}
          disabled={disabled}
          onClick={() => transport.do({ do: "event", direction: 1 })}
        />
        <span class="divider" />
        <ShuttleDial transport={transport} enabled={!disabled} />
        <Speed session={session} />
        <span class="divider" />
        <Button
          label="Loop start A"
          text="A"
          keys="A"
          disabled={disabled}
          pressed={loop !== null || transport.loopStart.value !== undefined}
          onClick={() => transport.markA()}
        />
        <Button
          label="Loop end B"
          text="B"
          keys="B"
          disabled={disabled}
          pressed={loop !== null}
          onClick={() => transport.markB()}
        />
        <Button
          label="Clear the loop"
          keys="X"
          icon={Repeat}
          disabled={disabled || (!loop && transport.loopStart.value === undefined)}
          onClick={() => transport.clearLoop()}
        />
        <Button
          label="Bookmark this moment"
          keys="M"
          icon={BookmarkPlus}
          onClick={() => void session.addBookmark()}
        />
        {transport.live.value && (
          <Button
            class="go-live"
            label="Catch up with live"
            text="Live"
            keys="End"
            icon={Radio}
            disabled={disabled}
            pressed={transport.caughtUp.value}
            onClick={() => transport.toEnd()}
          />
        )}
      </div>
      <Sound session={session} />
    </section>
  );
}

/** A read-out that becomes a field when clicked. Enter gives its text to accept. */
function Typeable(props: {
  label: string;
  class: string;
  text: ReadonlySignal<string>;
  mayEdit: () => boolean;
  accept: (text: string) => boolean;
}) {
  const draft = useSignal<string | undefined>(undefined);
  const close = () => {
    draft.value = undefined;
  };
  if (draft.value === undefined) {
    return (
      <button
        type="button"
        class={`typeable ${props.class}`}
        title={props.label}
        data-testid={props.class}
        onClick={() => {
          if (props.mayEdit()) draft.value = props.text.peek();
        }}
      >
        {props.text}
      </button>
    );
  }
  return (
    <form onSubmit={onFields((field) => props.accept(field("text")) && close())}>
      <input
        class={`typeable ${props.class}`}
        name="text"
        aria-label={props.label}
        autocomplete="off"
        defaultValue={draft.value}
        ref={selectAll}
        onBlur={close}
        onKeyDown={(event) => event.key === "Escape" && close()}
      />
    </form>
  );
}

function selectAll(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

function Clock({ session }: Props) {
  const { transport, room } = session;
  const position = useComputed(() => formatPosition(transport.position.value, 2));
  const duration = useComputed(() => formatPosition(transport.duration.value));
  const timeOfDay = useComputed(() => utcAt(session.recording.value.start, transport.position.value).time);
  const counter = useComputed(() => formatCount(room.frame.value?.counter ?? 0));
  const goTo = (text: string) => {
    const at = parsePosition(text) ?? session.recording.peek().bookmarks.find((b) => b.name === text)?.at_s;
    if (at === undefined || at > transport.duration.peek()) {
      session.notify(`Give a position from 0:00 to ${duration.peek()}, or a bookmark's name.`);
      return false;
    }
    transport.seek(at);
    return true;
  };
  return (
    <div class="clock">
      <Typeable
        label="Go to a position"
        class="position"
        text={position}
        mayEdit={() => transport.allowed()}
        accept={goTo}
      />
      <dl>
        <div>
          <dt>Length</dt>
          <dd data-testid="duration">{duration}</dd>
        </div>
        <div>
          <dt>UTC</dt>
          <dd>{timeOfDay}</dd>
        </div>
        <div>
          <dt>PDU</dt>
          <dd data-testid="counter">{counter}</dd>
        </div>
      </dl>
    </div>
  );
}

function Speed({ session }: Props) {
  const { transport } = session;
  const text = useComputed(() => formatSpeed(transport.speed.value));
  const playAt = (typed: string) => {
    const speed = Number(typed.replace("−", "-").replace(/[×x]$/, ""));
    if (!(Math.abs(speed) >= MIN_SPEED && Math.abs(speed) <= MAX_SPEED)) {
      session.notify(`Give a speed from ${MIN_SPEED} to ${MAX_SPEED}, negative for reverse.`);
      return false;
    }
    transport.do({ do: "play", speed });
    return true;
  };
  return (
    <Typeable
      label="Set the speed"
      class="speed"
      text={text}
      mayEdit={() => transport.allowed()}
      accept={playAt}
    />
  );
}

function Sound({ session }: Props) {
  const tooFast = session.transport.playing.value && !audibleAt(session.transport.speed.value);
  const silent = volume.value === 0;
  return (
    <div class="sound">
      {tooFast && !silent && <span class="muted">Silent at this speed</span>}
      <Button
        label="Sound cues"
        icon={Zap}
        pressed={playCues.value}
        onClick={() => {
          playCues.value = !playCues.value;
        }}
      />
      <Button
        label={silent ? "Turn the sound on" : "Turn the sound off"}
        icon={silent || tooFast ? VolumeX : Volume2}
        onClick={() => {
          volume.value = silent ? 1 : 0;
        }}
      />
      <input
        type="range"
        aria-label="Volume"
        min={0}
        max={1}
        step={0.05}
        value={volume.value}
        onInput={(event) => {
          volume.value = event.currentTarget.valueAsNumber;
        }}
      />
    </div>
  );
}
