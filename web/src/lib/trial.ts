import type { Trial } from "../api/types";
import { formatPosition } from "./format";

export function trialName(trial: Trial): string {
  return trial.name || `Trial ${trial.number}`;
}

/** Trials are numbered within their exercise. */
export function trialKey(trial: Trial): string {
  return `${trial.exercise}/${trial.number}`;
}

export function trialTags(trial: Trial): string[] {
  return Object.entries(trial.tags).map(([key, value]) => `${key}=${value}`);
}

/** A trial's length and tags, in a line. */
export function trialFacts(trial: Trial): string {
  const length = trial.open ? "running" : formatPosition(trial.end_s - trial.start_s);
  return [length, ...trialTags(trial), trial.excluded && "excluded"].filter(Boolean).join(" · ");
}
