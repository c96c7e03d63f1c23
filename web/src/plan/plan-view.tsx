import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { MapCredit } from "../parts/map-credit";
import type { Session } from "../session/session";
import { Plan } from "./plan";

export function PlanView({ session }: { session: Session }) {
  const element = useRef<HTMLDivElement>(null);
  const [plan, setPlan] = useState<Plan>();
  // A live recording gets its origin with its first entity, and the map must be laid afresh.
  const origin = useComputed(() => JSON.stringify(session.recording.value.origin)).value;

  useLayoutEffect(() => {
    if (!element.current) return;
    const made = new Plan(element.current, session);
    setPlan(made);
    return () => made.dispose();
  }, [session, origin]);

  return (
    <>
      <div class="view plan" ref={element} role="img" aria-label="Plan view of the exercise" />
      <div class="stage-foot">
        <span class="readout" data-testid="readout">
          {plan?.readout}
        </span>
        <MapCredit session={session} />
      </div>
    </>
  );
}
