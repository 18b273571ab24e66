// Marks the failures that the base has too as `inherited`, so that old debt does not block new work.
import type { Exposure, Finding, Kind } from "../../base/findings/finding.js";
import { globMatcher } from "../../base/text/glob.js";
import type { Spec } from "../../dsl/spec.js";
import { fails, type Judged, settle } from "./judged.js";

const INHERITABLE: Kind[] = ["import", "contract", "policy", "rule", "trace", "pipeline"];

export function mayBeInherited(finding: Finding): boolean {
  return fails(finding) && finding.debt !== undefined && INHERITABLE.includes(finding.kind);
}

function identity({ kind, name, debt }: Finding, place: (path: string) => string): string {
  return JSON.stringify([kind, name, debt?.subject, debt?.files.map(place)]);
}

/** `inBase` is what the head's spec finds in the base tree. */
export function inherit(items: Judged[], inBase: Finding[], back: (path: string) => string): Judged[] {
  const old = new Map<string, Exposure[]>();
  for (const finding of inBase.filter(mayBeInherited)) {
    const key = identity(finding, (path) => path);
    old.set(key, [...(old.get(key) ?? []), ...(finding.debt?.exposures ?? [])]);
  }
  const isOld = (finding: Finding): boolean => {
    const before = old.get(identity(finding, back));
    const wasThere = (exposure: Exposure): boolean => !!before?.some((was) => isNoWorse(exposure, was));
    return before !== undefined && (finding.debt?.exposures ?? []).every(wasThere);
  };
  return items.map((item) => (mayBeInherited(item.finding) && isOld(item.finding) ? settle(item, "inherited") : item));
}

/**
 * Whether the finding is in a file that only entered its component through wider `files`. Such a file brings no old
 * debt along. Otherwise a file in no component could gain a forbidden import in one change, and join the component in
 * the next.
 */
export function isTakenIn({ kind, declaration, debt }: Finding, baseSpec: Spec, spec: Spec): boolean {
  const file = kind === "import" ? debt?.files[0] : undefined;
  const before = baseSpec.components.find(({ key }) => key === declaration);
  const after = spec.components.find(({ key }) => key === declaration);
  if (file === undefined || !before || !after) return false;
  return globMatcher(after.files)(file) && !globMatcher(before.files)(file);
}

/**
 * Whether a CI flaw is no worse than before: nothing more is at stake, and each old guard remains, with no new way past
 * it.
 */
function isNoWorse(now: Exposure, before: Exposure): boolean {
  const isKept = (old: string[]): boolean => now.guards.some((guard) => guard.every((way) => old.includes(way)));
  return now.stakes.every((stake) => before.stakes.includes(stake)) && before.guards.every(isKept);
}

/** In a merge, only what blocks against every parent blocks. */
export function newAgainstAll(items: Judged[], againstOthers: Judged[][]): Judged[] {
  const blocked = againstOthers.map(
    (others) => new Set(others.flatMap(({ blocking, finding }) => (blocking ? finding.id : []))),
  );
  return items.map((item) =>
    item.blocking && blocked.some((ids) => !ids.has(item.finding.id))
      ? settle(item, "inherited", "It comes with the merged branch.")
      : item,
  );
}
