import { useSignal } from "@preact/signals";
import { Check, Copy, Download, FileText } from "lucide-preact";
import { useRef } from "preact/hooks";
import { type Params, recordingUrl } from "../api/http";
import { formatPosition } from "../lib/format";
import { trialName } from "../lib/trial";
import { Button, Dialog } from "../parts/controls";
import { reviewLink } from "../route";
import type { Session } from "../session/session";
import { SHORTCUTS } from "./keys";

const POINTER_HELP = [
  ["Click, double-click", "Select, follow an entity"],
  ["Drag, wheel", "Pan or turn, zoom"],
  ["Right-drag in 3D", "Move over the ground"],
  ["W A S D Q E", "Fly the free camera"],
  ["Wheel on the timeline", "Zoom; with Shift, pan"],
];

export function Dialogs({ session }: { session: Session }) {
  const close = () => {
    session.dialog.value = undefined;
  };
  switch (session.dialog.value) {
    case "help":
      return (
        <Dialog title="Keys" wide onClose={close}>
          <Help />
        </Dialog>
      );
    case "share":
      return (
        <Dialog title="Share" onClose={close}>
          <Share session={session} />
        </Dialog>
      );
    case "download":
      return (
        <Dialog title="Download" onClose={close}>
          <Downloads session={session} />
        </Dialog>
      );
    default:
      return null;
  }
}

function Help() {
  return (
    <div class="help">
      {Object.entries(SHORTCUTS).map(([heading, shortcuts]) => (
        <section key={heading}>
          <h3>{heading}</h3>
          <dl>
            {shortcuts.map(({ shown, does }) => (
              <div key={does}>
                <dt>{shown.map((key) => (key === "…" ? key : <kbd key={key}>{key}</kbd>))}</dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
      <section>
        <h3>Pointer</h3>
        <dl class="pointer-help">
          {POINTER_HELP.map(([gesture, does]) => (
            <div key={gesture}>
              <dt>{gesture}</dt>
              <dd>{does}</dd>
            </div>
          ))}
        </dl>
      </section>
    </div>
  );
}

function Share({ session }: { session: Session }) {
  const { watch_token } = session.server;
  // Never the token that controls: a link may be passed on further than its sender meant.
  const base = `${location.origin}/${watch_token ? `?token=${encodeURIComponent(watch_token)}` : ""}`;
  const { name } = session.room;
  const onLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname);
  return (
    <>
      <LinkField
        label={`This moment (${formatPosition(session.transport.position.peek(), 1)}) and viewpoint`}
        link={base + session.linkHere("")}
      />
      {name !== "" && (
        <LinkField
          label={`The room “${name}”`}
          link={base + reviewLink({ ...session.room.source, room: name })}
        />
      )}
      <p class="muted">
        A link to a moment opens a private review, and disturbs no room.
        {onLoopback &&
          " These links work on this machine only. For others, serve with --listen :8080 and share from the link that it prints."}
        {watch_token &&
          " Those who open these links may watch and chat, but not lead or change the recording."}
      </p>
    </>
  );
}

function LinkField({ label, link }: { label: string; link: string }) {
  const input = useRef<HTMLInputElement>(null);
  const copied = useSignal(false);
  const copy = async () => {
    input.current?.select();
    // The clipboard API is missing over plain HTTP, which is how a classroom connects.
    copied.value = await (navigator.clipboard?.writeText(link) ?? Promise.reject()).then(
      () => true,
      () => document.execCommand("copy"),
    );
  };
  return (
    <div class="link-field">
      <label class="field">
        {label}
        <input ref={input} readOnly value={link} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <Button
        class="solid"
        label={`Copy the link: ${label}`}
        text={copied.value ? "Copied" : "Copy"}
        icon={copied.value ? Check : Copy}
        onClick={() => void copy()}
      />
    </div>
  );
}

function Downloads({ session }: { session: Session }) {
  const { downloads, trials } = session.recording.value;
  const loop = session.transport.loop.value;
  const ranges: [string, Params][] = [
    ["The whole recording", {}],
    ...(trials.length > 1 ? trials : []).map((t): [string, Params] => [
      trialName(t),
      { trial: t.number, exercise: t.exercise },
    ]),
  ];
  if (loop) {
    const label = `The loop, ${formatPosition(loop.a_s)} to ${formatPosition(loop.b_s)}`;
    ranges.push([label, { from_s: loop.a_s, to_s: loop.b_s }]);
  }
  const chosen = useSignal(0);
  return (
    <>
      <label class="field">
        Range
        <select
          onChange={(event) => {
            chosen.value = event.currentTarget.selectedIndex;
          }}
        >
          {ranges.map(([label]) => (
            <option key={label}>{label}</option>
          ))}
        </select>
      </label>
      <ul class="downloads">
        {downloads.map(({ format, label }) => (
          <li key={format} class={format === "report" ? "first" : ""}>
            <a
              class="button solid"
              download=""
              href={recordingUrl(
                session.room.source,
                `/download/${encodeURIComponent(format)}`,
                ranges[chosen.value]?.[1],
              )}
            >
              {format === "report" ? <FileText aria-hidden="true" /> : <Download aria-hidden="true" />}
              {label}
            </a>
          </li>
        ))}
      </ul>
      <p class="muted">
        A file is made before its download begins, which takes a while for a long recording.
      </p>
    </>
  );
}
