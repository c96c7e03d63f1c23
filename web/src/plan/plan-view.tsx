import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { StageFoot } from "../parts/stage-foot";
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
      <StageFoot session={session} readout={plan?.readout} />
    </>
  );
}
