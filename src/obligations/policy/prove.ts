// Judges some sites from the start of one function. Little is followed at first, and more only where that is not enough.

import { once } from "../../base/once.js";
import { globMatcher } from "../../base/text/glob.js";
import { Results } from "../../code/functions/footprint.js";
import type { Unlinked } from "../../code/functions/link.js";
import type { LinkedUnits } from "../../code/functions/link-units.js";
import type { Anchor } from "../../code/functions/relevance.js";
import type { Policy } from "../../dsl/spec.js";
import type { PolicyProblem, SiteOutcome } from "../../engines/javascript/index.js";
import { proveInTurn } from "../over-budget.js";
import type { Job } from "../plan.js";
import type { Caller } from "./callers.js";
import { MAX_HELPER_DEPTH, MAX_TERMS, MAX_TERMS_WHEN_DEEP } from "./limits.js";
import type { Site } from "./sites.js";

/** How many names deep each attempt follows functions. */
const DEPTHS = [0, 1, MAX_HELPER_DEPTH];

/** `way` leads from a caller down to the function that holds the sites. */
export async function proveFrom(
  job: Job,
  policy: Policy,
  way: Caller[],
  sites: Site[],
  isEntry: boolean,
): Promise<{ outcomes: SiteOutcome[]; cached: boolean }> {
  const { head, spec, services } = job;
  const rangeIn = (file: string, { start, end }: { start: number; end: number }) => ({ file, start, end });
  const steps = way.map(({ unit, ways, contract }) => ({
    contract,
    range: rangeIn(unit.file, unit),
    isMethod: unit.kind === "method",
    ways: ways.map((each) => ({ ...rangeIn(unit.file, each), isCall: each.isCall })),
  }));
  const places = sites.map((site) => ({ ...rangeIn(site.unit.file, site), isSuspect: site.isSuspect }));
  const trusted = spec.assumes.map(({ fingerprint }) => fingerprint);
  const results = new Results<SiteOutcome[]>(
    services.cache,
    "policy",
    head.prefix,
    policy.key,
    policy.fingerprint,
    trusted,
    steps,
    places,
    isEntry,
  );
  const known = results.find(head);
  if (known) return { outcomes: known.value, cached: true };

  return proveInTurn(job, results, async ({ snapshot, mentioning, footprint }) => {
    const [{ UnitLinker }, { provePolicy }] = await services.timed("load compiler", () =>
      Promise.all([import("../../code/functions/link-units.js"), import("../../engines/javascript/index.js")]),
    );
    const { rule } = policy;
    const linker = new UnitLinker(
      snapshot,
      mentioning,
      rule,
      spec.assumes.map(({ pattern }) => pattern),
    );
    const options = { solver: services.solver, label: policy.key, assumptions: spec.assumes };
    let outcomes: SiteOutcome[] = [];
    let settled: boolean[] = [];
    const state = new Set<string>();
    const isCovered = globMatcher(policy.files);
    const counts = sites.every(({ unit }) => isCovered(unit.file)) ? undefined : isCovered;
    const units = way.map(({ unit }) => unit);
    const link = (depth: number, anchors?: Anchor[]): Promise<LinkedUnits | Unlinked> =>
      services.timed("lower", () => linker.link(units, depth, state, anchors));
    const prove = (linked: LinkedUnits, maxTerms: number): ReturnType<typeof provePolicy> => {
      const problem: PolicyProblem = {
        rule,
        steps: linked.starts.map((start, index) => ({ ...(steps[index] as (typeof steps)[number]), start })),
        sites: places.map((place, index) => ({ ...place, counts, isSettled: settled[index] })),
        isEntry,
        maxTerms,
        isThorough: linked.isComplete,
      };
      return services.timed("prove", () => provePolicy(linked.program, problem, options));
    };

    const depths = [...DEPTHS];
    const anchors = anchorsOf(policy, way, sites);
    for (let depth = depths.shift(); depth !== undefined; depth = depths.shift()) {
      const linked = await link(depth, anchors);
      if (linked.status !== "linked") {
        outcomes = sites.map(() => ({ status: "unknown", reason: linked.reason, at: linked.at }));
        break;
      }
      const latest = await prove(linked, depth < MAX_HELPER_DEPTH ? MAX_TERMS : MAX_TERMS_WHEN_DEEP);
      outcomes = latest.map((outcome, index) => better(outcomes[index], outcome));
      const missesGuard = once(linked.missesGuard);
      settled = outcomes.map((outcome, index) => settled[index] || isFinal(outcome, missesGuard));
      const known = state.size;
      for (const name of latest.flatMap((each) => (each?.status === "broken" && each.state) || [])) state.add(name);
      // The same depth is tried again, once it is known which of those objects never change.
      if (state.size > known) depths.unshift(depth);
      else if (linked.isComplete || latest.some(isTooLarge) || settled.every(Boolean)) break;
    }

    // Slicing may have left out the very test that makes a call safe, such as one of a flag that the guard's answer sets.
    settled = outcomes.map((outcome) => outcome.status !== "broken" || outcome.isCertain);
    const whole = isEntry && anchors && !settled.every(Boolean) ? await link(1) : undefined;
    const unsliced = whole?.status === "linked" ? await prove(whole, MAX_TERMS_WHEN_DEEP) : [];
    for (const [index, outcome] of unsliced.entries()) if (outcome && holds(outcome)) outcomes[index] = outcome;
    if (!outcomes.some((each) => each.status === "unknown" && each.transient)) results.add(footprint, outcomes);
    return { outcomes, cached: false };
  });
}

/** What the functions on the way are sliced down to. Nothing if all of them has to be followed. */
function anchorsOf({ rule }: Policy, way: Caller[], sites: Site[]): Anchor[] | undefined {
  // A function or a service that is used as a value may be called by any later statement.
  const passesOn = ({ unit, ways }: Caller): boolean => unit.kind !== "statement" && ways.some(({ isCall }) => !isCall);
  if (rule.signature || sites.some(({ isSuspect }) => isSuspect) || way.some(passesOn)) return undefined;
  const anchors = [
    ...sites.map(({ unit, start, end }) => ({ file: unit.file, start, end, isSite: true })),
    ...way.flatMap(({ unit, ways }) => ways.map(({ start, end }) => ({ file: unit.file, start, end, isSite: false }))),
  ];
  // A handler that is written inside its wrapper's call is sliced there too, so it is no anchor as a whole.
  const isHandler = ({ file, start, end }: Anchor): boolean =>
    way.some(({ unit }) => unit.kind === "inline" && unit.file === file && unit.start === start && unit.end === end);
  return anchors.filter((anchor) => !isHandler(anchor));
}

export const holds = ({ status }: SiteOutcome): boolean => status === "proved" || status === "unreached";

const isTooLarge = (outcome?: SiteOutcome): boolean => outcome?.status === "unknown" && outcome.isTooLarge === true;

/** Whether following more code could not change it. */
function isFinal(outcome: SiteOutcome, missesGuard: () => boolean): boolean {
  if (outcome.status !== "broken") return holds(outcome);
  return outcome.isExact || (outcome.isCertain && !missesGuard());
}

function better(earlier: SiteOutcome | undefined, later: SiteOutcome | undefined): SiteOutcome {
  if (!later) return earlier as SiteOutcome;
  if (!earlier || holds(later)) return later;
  return holds(earlier) || later.status === "unknown" ? earlier : later;
}
