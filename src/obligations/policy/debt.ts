// What makes a failing site the same as one in the base, and no worse: its function and its name, which of the policy's
// demands it fails, how surely, and from which entries.

import type { Exposure, Finding } from "../../base/findings/finding.js";
import { type CallGraph, callGraphOf, type Reference, type Unit } from "../../code/facts/call-graph.js";
import type { Policy } from "../../dsl/spec.js";
import type { CallRule } from "../../ir/calls.js";
import { conjunctsOf, freeLocals } from "../../ir/walk.js";
import { backThrough } from "../../repo/renames.js";
import type { Job } from "../plan.js";
import { type Failure, judgeSites, type Verdict } from "./judge.js";
import type { Site } from "./sites.js";

/** A unit's file and key as the base has them. A function that was only renamed has its old key. */
function formerPlace({ diff, services }: Job, graph: CallGraph, unit: Unit): { file: string; key: string } {
  if (!diff) return unit;
  const file = backThrough(diff.change.files)(unit.file);
  const old = callGraphOf(diff.base, services.cache).unitsIn(file);
  const present = graph.unitsIn(unit.file);
  // Units that share a name are told apart only by their order, which an edit may shift.
  const isKept = ({ key, hash, name }: Unit): boolean =>
    present.some(
      (other) =>
        other.key === key && (other.hash === hash || present.filter((each) => each.name === name).length === 1),
    );
  const same = old.filter((other) => other.hash === unit.hash && (other.key === unit.key || !isKept(other)));
  return { file, key: (same.find(({ key }) => key === unit.key) ?? same[0] ?? unit).key };
}

export type Debt = NonNullable<Finding["debt"]>;

/** The debts of one unit's failing sites. Each failing call of a name is numbered, so one more of them is new. */
export async function debtsOf(
  job: Job,
  graph: CallGraph,
  policy: Policy,
  verdicts: Verdict[],
  isCompared: boolean,
): Promise<Map<Verdict, Debt>> {
  const failing = verdicts.filter(({ failures }) => failures.length > 0);
  const exposures = isCompared && failing.length > 0 ? await exposuresOf(job, graph, policy, failing) : [];
  return new Map(
    failing.map((verdict, index) => {
      const { site } = verdict;
      const position = failing.filter((other) => other.site.name === site.name).indexOf(verdict) + 1;
      const subject = `${formerPlace(job, graph, site.unit).key} ${site.name} ${position}`;
      const placed = exposures[index]?.map((each) => ({
        ...each,
        stakes: [...each.stakes, ...positionOf(job, graph, site)],
      }));
      return [verdict, { subject, files: [site.unit.file], exposures: placed }];
    }),
  );
}

/** Whether the site failed all that it fails now, as surely, and from those entries or from anywhere. */
export function isWithin(debt: Debt, old: Debt): boolean {
  const wasThere = ({ stakes, guards }: Exposure): boolean =>
    (old.exposures ?? []).some(
      (was) =>
        stakes.every((stake) => was.stakes.includes(stake)) &&
        (was.guards.length === 0 || was.guards.join() === guards.join()),
    );
  return debt.subject === old.subject && (debt.exposures ?? []).every(wasThere);
}

/** By site. A proof stops at the first demand that fails, so each is also judged by itself. */
async function exposuresOf(job: Job, graph: CallGraph, policy: Policy, failing: Verdict[]): Promise<Exposure[][]> {
  const sites = failing.map(({ site }) => site);
  const judge = (name: string, rule: CallRule): Promise<Verdict[]> =>
    judgeSites(job, graph, { ...policy, rule, fingerprint: `${policy.fingerprint} ${name}` }, sites, true);
  const found = failing.map((): Exposure[] => []);
  for (const [index, rule] of [policy.rule, ...demandsOf(policy.rule)].entries()) {
    const demand = `demand ${index}`;
    const verdicts = index === 0 ? failing : await judge(demand, rule);
    // Only the solver sees that `if (n < 0) half(n)` fails on every path. A lenient rule asks it just that.
    const mayBeHopeless = ({ failures, isHopeless }: Verdict): boolean => failures.length > 0 && !isHopeless;
    const needsAsking = rule.after.length === 0 && !rule.isLenient && verdicts.some(mayBeHopeless);
    const lenient = needsAsking ? await judge(`${demand} always`, { ...rule, isLenient: true }) : [];
    for (const [position, { failures, isHopeless }] of verdicts.entries()) {
      const exposures = failures.map(({ way, outcome }) => {
        const { file, key } = formerPlace(job, graph, way[0]?.unit as Unit);
        return { stakes: [demand, ...gravityOf(outcome), ...arrivalsOf(outcome)], guards: [[`from ${file} ${key}`]] };
      });
      // A call that no caller can mend is the same debt however it is reached.
      const failsAlways = failures.length > 0 && (isHopeless || lenient[position]?.isHopeless);
      found[position]?.push(...(failsAlways ? [{ stakes: [demand, SHOWN, ALWAYS], guards: [] }] : exposures));
    }
  }
  return found;
}

const SHOWN = "is shown to fail";
const ALWAYS = "fails on every path";

function gravityOf(outcome: Failure["outcome"]): string[] {
  if (outcome.status !== "broken") return [];
  if (outcome.isCertain) return [SHOWN, ALWAYS];
  return outcome.isExact ? [SHOWN] : [];
}

function arrivalsOf(outcome: Failure["outcome"]): string[] {
  const further = outcome.status === "broken" ? (outcome.arrivals ?? 1) - 1 : 0;
  return Array.from({ length: further }, (_, index) => `fails on way ${index + 2}`);
}

/**
 * Which of its function's calls of one name a site is. Mending one call must not pay for breaking another. Nothing if calls
 * came or went, or if the base has the very same call, since the position then tells nothing.
 */
function positionOf(job: Job, graph: CallGraph, site: Site): string[] {
  const callsIn = (of: CallGraph, unit: Unit | undefined): Reference[] =>
    unit ? of.referencesOf(unit).filter(({ isCall, names }) => isCall && names[0] === site.name) : [];
  const calls = callsIn(graph, site.unit);
  const position = [`call ${calls.findIndex(({ end }) => end === site.end) + 1} of ${calls.length}`];
  if (!job.diff || calls.length < 2) return calls.length < 2 ? [] : position;
  const { base } = job.diff;
  const before = callGraphOf(base, job.services.cache);
  const { file, key } = formerPlace(job, graph, site.unit);
  const old = callsIn(
    before,
    before.unitsIn(file).find((unit) => unit.key === key),
  );
  const text = job.head.text(site.unit.file)?.slice(site.start, site.end);
  const isKept = old.some(({ start, end }) => base.text(file)?.slice(start, end) === text);
  return old.length === calls.length && !isKept ? position : [];
}

/** A rule for each `after`, and for each part that `&&` joins in a `must`. There are none if it has only one demand. */
function demandsOf(rule: CallRule): CallRule[] {
  const bound = rule.after.flatMap(({ params, result }) => [...params, result]);
  const musts = rule.must
    .flatMap((clause) => (clause.type ? clause : conjunctsOf(clause.expr).map((expr) => ({ ...clause, expr }))))
    .map((clause) => {
      const needsEarlierCalls = [...freeLocals(clause.expr)].some((name) => bound.includes(name));
      return { ...rule, after: needsEarlierCalls ? rule.after : [], must: [clause] };
    });
  const demands = [...rule.after.map((earlier) => ({ ...rule, after: [earlier], must: [] })), ...musts];
  return demands.length > 1 ? demands : [];
}
