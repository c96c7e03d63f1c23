import type { Statistics } from "../api/types";
import { formatCount, formatDistance, formatPosition } from "../lib/format";
import { useFeed } from "../lib/hooks";
import { trialName, trialNumbered } from "../lib/trial";
import { ForceMark } from "../parts/controls";
import type { Session } from "../session/session";

export function StatisticsPanel({ session }: { session: Session }) {
  const feed = useFeed<Statistics>(
    () => session.room.url("/statistics", { at_s: session.slowPosition.value }),
    {
      revision: () => session.room.revision.value,
      restMs: 700,
    },
  );
  const stats = feed.data.value;
  if (!stats) return <p class="empty">{feed.error.value?.message ?? "Counting…"}</p>;

  const trial = trialNumbered(session.recording.value.trials, stats.trial, stats.to_s);
  const totals = [
    ["Shots", formatCount(stats.shots)],
    ["Hits", formatCount(stats.hits)],
    ["Accuracy", stats.shots > 0 ? `${Math.round((100 * stats.hits) / stats.shots)}%` : "–"],
    ["Kills", formatCount(stats.kills)],
    ["Fratricides", formatCount(stats.fratricides)],
    ["Collisions", formatCount(stats.collisions)],
  ];
  const mostTalk = Math.max(...stats.talk.map((t) => t.talk_s), 1);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <section class="scroll statistics" tabIndex={0} aria-label="Statistics">
      <h2>
        {trial && `${trialName(trial)}, `}
        {formatPosition(stats.from_s)} to {formatPosition(stats.to_s)}
      </h2>
      <dl class="tiles">
        {totals.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd data-testid={name}>{value}</dd>
          </div>
        ))}
      </dl>
      {stats.entities.length > 0 && (
        <table>
          <thead>
            <tr>
              {["Entity", "Shots", "Hits", "Kills", "Moved"].map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {stats.entities.map((row) => (
              <tr key={row.key}>
                <th scope="row">
                  <ForceMark force={row.force} /> {row.name}
                </th>
                {[row.shots, row.hits, row.kills].map((count, i) => (
                  <td key={i} class={count === 0 ? "muted" : ""}>
                    {count}
                  </td>
                ))}
                <td>{row.distance_m === undefined ? "–" : formatDistance(Math.round(row.distance_m))}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {stats.talk.length > 0 && (
        <table>
          <thead>
            <tr>
              <th scope="col">Speaker</th>
              <th scope="col">Calls</th>
              <th scope="col">Talk time</th>
            </tr>
          </thead>
          <tbody>
            {stats.talk.map(({ speaker, calls, talk_s }) => (
              <tr key={speaker}>
                <th scope="row">{speaker}</th>
                <td>{calls}</td>
                <td class="talk">
                  <span class="talk-bar" style={{ width: `${(3.5 * talk_s) / mostTalk}rem` }} />
                  {formatPosition(talk_s)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
