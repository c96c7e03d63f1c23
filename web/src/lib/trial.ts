import type { Trial } from "../api/types";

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
