import { SHORTCUTS } from "./keys";

const POINTER_HELP = [
  ["Click, double-click", "Select, follow an entity"],
  ["Drag, wheel", "Pan or turn, zoom"],
  ["Right-drag in 3D", "Move over the ground"],
  ["W A S D Q E", "Fly the free camera"],
  ["Wheel on the timeline", "Zoom; with Shift, pan"],
];

export function Help() {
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
