import { useComputed, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Events } from "../api/types";
import { formatPosition } from "../lib/format";
import { useFeed } from "../lib/hooks";
import { eventColor } from "../lib/palette";
import { Check, SearchBox } from "../parts/controls";
import type { Session } from "../session/session";

/** How many events are listed on each side of the present. */
const EACH_SIDE = 150;
/** The list is fetched again when the present has moved this many events from where it was fetched. */
const MARGIN = 100;

/** How many are shown on each side while a long list is played through. Laying out the rest would slow the picture. */
const IN_PASSING = 20;

const FILTERS = [
  ["All events", ""],
  ["Combat", "shot,detonation,damage,kill"],
  ["Shots", "shot"],
  ["Kills", "kill"],
  ["Collisions", "collision"],
  ["Objects and paint", "object,paint,tool"],
  ["Zone entries", "zone"],
  ["Service requests", "service"],
  ["Comments", "comment"],
  ["Calls", "call"],
  ["Bookmarks", "bookmark"],
];

export function EventsPanel({ session }: { session: Session }) {
  const { camera, slowPosition } = session;
  const [query, kinds, onlySelected] = [useSignal(""), useSignal(""), useSignal(false)];
  const pivot = useSignal(slowPosition.peek());
  const side = (params: () => object) =>
    useFeed<Events>(
      () => {
        const entity = onlySelected.value ? camera.selectedKey.value : undefined;
        return session.room.url("/events", {
          q: query.value.trim(),
          kinds: kinds.value,
          entity,
          limit: EACH_SIDE,
          ...params(),
        });
      },
      { revision: () => session.room.revision.value, restMs: 600 },
    );
  const before = side(() => ({ to_s: pivot.value, last: true }));
  const after = side(() => ({ from_s: pivot.value }));

  const events = useComputed(() => {
    const later = after.data.value?.events ?? [];
    // The two answers arrive apart, so for a moment they can overlap.
    const earlier = (before.data.value?.events ?? []).filter((e) => e.at_s < (later[0]?.at_s ?? Infinity));
    // Keys that outlast a new fetch spare the browser laying every line out again.
    let repeat = 0;
    return [...earlier, ...later].map((event, i, all) => {
      repeat = all[i - 1]?.at_s === event.at_s ? repeat + 1 : 0;
      return { ...event, key: `${event.at_s} ${repeat}` };
    });
  });
  const passed = useComputed(
    () => events.value.findLastIndex((e) => e.at_s <= slowPosition.value + 1e-6) + 1,
  ).value;
  const [moreBefore, moreAfter] = [before.data.value?.more, after.data.value?.more];
  const nearAnEnd =
    (moreBefore && passed < EACH_SIDE - MARGIN) ||
    (moreAfter && events.value.length - passed < EACH_SIDE - MARGIN);
  const now = nearAnEnd ? slowPosition.value : undefined;
  useLayoutEffect(() => {
    if (now !== undefined) pivot.value = now;
  }, [now, pivot]);

  // The list keeps the present in sight, unless the pointer is on it and about to pick something.
  const list = useRef<HTMLUListElement>(null);
  const pointedAt = useSignal(false);
  const passing = (moreBefore || moreAfter) && session.transport.playing.value && !pointedAt.value;
  const first = passing ? Math.max(0, passed - IN_PASSING) : 0;
  const shown = events.value.slice(first, passing ? passed + IN_PASSING : undefined);
  const latest = passed - 1 - first;
  const centre = () => {
    const [box, row] = [list.current, list.current?.children[Math.max(0, latest)]];
    if (box && row instanceof HTMLElement) box.scrollTop = row.offsetTop - box.clientHeight / 2;
  };
  useLayoutEffect(centre, [passing]);
  useLayoutEffect(() => {
    if (!pointedAt.peek()) centre();
  }, [passed, events.value]);

  return (
    <>
      <div class="panel-tools">
        <SearchBox label="Search events" value={query} />
        <select
          aria-label="Kind of event"
          onChange={(event) => {
            kinds.value = event.currentTarget.value;
          }}
        >
          {FILTERS.map(([label, value]) => (
            <option key={label} value={value}>
              {label}
            </option>
          ))}
        </select>
        {camera.selectedKey.value && <Check label="Only those of the selected entity" value={onlySelected} />}
      </div>
      <ul
        class="scroll list"
        aria-label="Events"
        ref={list}
        onPointerEnter={() => {
          pointedAt.value = true;
        }}
        onPointerLeave={() => {
          pointedAt.value = false;
        }}
      >
        {shown.map(({ key, at_s, kind, text }, i) => (
          <li key={key} class={i === latest ? "latest" : i > latest ? "future" : ""}>
            <button type="button" class="item event" onClick={() => session.transport.seekBefore(at_s)}>
              <time>{formatPosition(at_s, 1)}</time>
              <span class="dot" style={{ background: eventColor(kind) }} title={kind} />
              <span class="item-text">{text}</span>
            </button>
          </li>
        ))}
        {events.value.length === 0 && after.data.value && (
          <li class="empty">
            No events.
            {kinds.value === "" &&
              session.recording.value.lanes.length > 0 &&
              " Choose Calls to list the voice."}
          </li>
        )}
      </ul>
      {after.error.value && <p class="panel-foot">{after.error.value.message}</p>}
      {(moreBefore || moreAfter) && <p class="panel-foot">The events nearest the present are listed.</p>}
    </>
  );
}
