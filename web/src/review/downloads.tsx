import { useSignal } from "@preact/signals";
import { Download, FileText } from "lucide-preact";
import { type Params, recordingUrl } from "../api/http";
import { formatPosition } from "../lib/format";
import { trialName } from "../lib/trial";
import type { Session } from "../session/session";

export function Downloads({ session }: { session: Session }) {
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
