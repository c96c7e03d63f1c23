// From DIS entity types (SISO-REF-010 categories) to MIL-STD-2525C symbol codes.

import type { Description } from "../api/types";
import { classOf, Domain, Kind } from "../lib/entity-type";
import { type Side, sideOf } from "../lib/palette";

const AFFILIATION: Record<Side, string> = { friendly: "F", opposing: "H", neutral: "N", other: "U" };

interface Family {
  dimension: string;
  /** The function of a category that is not listed. */
  other: string;
  categories?: Record<number, string>;
}

const PLATFORMS: Record<number, Family> = {
  [Domain.land]: {
    dimension: "G",
    other: "EV",
    categories: {
      1: "EVAT", // tank
      2: "EVAA", // armoured fighting vehicle
      3: "EVAS", // armoured utility vehicle
      4: "EWHMS", // self-propelled artillery
      5: "EWH", // towed artillery
      6: "EVU", // small wheeled utility vehicle
      7: "EVUX", // large wheeled utility vehicle
      8: "EVU", // small tracked utility vehicle
      9: "EVUX", // large tracked utility vehicle
      10: "EWO", // mortar
      28: "EWMA", // air defence
    },
  },
  [Domain.air]: {
    dimension: "A",
    other: "M",
    categories: {
      1: "MFF", // fighter
      2: "MFA", // attack
      3: "MFB", // bomber
      4: "MFC", // cargo or tanker
      5: "MFP", // patrol
      6: "MFJ", // electronic warfare
      7: "MFR", // reconnaissance
      8: "MFRW", // surveillance and control
      20: "MH", // attack helicopter
      21: "MH", // utility helicopter
      22: "MH", // patrol helicopter
      23: "MH", // cargo helicopter
      24: "MH", // observation helicopter
      25: "MH", // special operations helicopter
      40: "MFT", // trainer
      50: "MFQ", // unmanned
      57: "C", // non-combatant
    },
  },
  [Domain.surface]: {
    dimension: "S",
    other: "C",
    categories: { 1: "CLCV", 3: "CLCC", 4: "CLDD", 5: "CLDD", 6: "CLFF", 7: "CP", 50: "CLFF", 61: "X" },
  },
  [Domain.subsurface]: { dimension: "U", other: "S" },
  [Domain.space]: { dimension: "P", other: "S" },
};

const MUNITION: Family = { dimension: "A", other: "WM" };
const PERSON: Family = { dimension: "G", other: "UCI" };
const BYSTANDER: Family = { dimension: "G", other: "U" };
const ANYTHING: Family = { dimension: "G", other: "E" };

export function symbolCode(entity: Pick<Description, "type" | "force">): string {
  const { kind, domain, category } = classOf(entity);
  const side = sideOf(entity.force);
  let family = ANYTHING;
  if (kind === Kind.platform) family = PLATFORMS[domain] ?? ANYTHING;
  else if (kind === Kind.munition) family = MUNITION;
  else if (kind === Kind.lifeForm) family = side === "neutral" || side === "other" ? BYSTANDER : PERSON;
  const task = family.categories?.[category] ?? family.other;
  return `S${AFFILIATION[side]}${family.dimension}P${task}`.padEnd(15, "-");
}
