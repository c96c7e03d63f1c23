// The clock and the speed, which can be typed over.

import { type ReadonlySignal, useComputed, useSignal } from "@preact/signals";
import { formatCount, formatPosition, formatSpeed, parsePosition, utcAt } from "../lib/format";
import { onFields } from "../parts/controls";
import type { Session } from "../session/session";
import { MAX_SPEED, MIN_SPEED } from "../session/transport";

type Props = { session: Session };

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

export function Clock({ session }: Props) {
  const { transport, room } = session;
  const position = useComputed(() => formatPosition(transport.position.value, 2));
  const duration = useComputed(() => formatPosition(transport.duration.value));
  const timeOfDay = useComputed(() => utcAt(session.recording.value.start, transport.position.value).time);
  const counter = useComputed(() => formatCount(room.frame.value?.counter ?? 0));
  const goTo = (text: string) => {
    const named = session.recording.peek().bookmarks.find((b) => b.name.toLowerCase() === text.toLowerCase());
    const at = parsePosition(text) ?? named?.at_s;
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

export function Speed({ session }: Props) {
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
