// What makes a failing site the same as one in the base, and no worse: its function and its name, which of the policy's
// demands it fails, how surely, and from which entries.
import type { Exposure, Finding } from "../../base/findings/finding.js";
import { type CallGraph, callGraphOf, type Unit } from "../../code/facts/call-graph.js";
import type { Policy } from "../../dsl/spec.js";
import type { CallRule } from "../../ir/calls.js";
import { freeLocals } from "../../ir/walk.js";
import { backThrough } from "../../repo/renames.js";
import type { Job } from "../plan.js";
import { conjunctsOf } from "../ratchet/formulas.js";
import { type Failure, judgeSites, type Verdict } from "./judge.js";

/** A unit's file and key as the base has them. A function that was only renamed has its old key. */
function formerPlace({ diff, services }: Job, graph: CallGraph, unit: Unit): { file: string; key: string } {
  if (!diff) return unit;
  const file = backThrough(diff.change.files)(unit.file);
  const old = callGraphOf(diff.base, services.cache).unitsIn(file);
  const present = graph.unitsIn(unit.file);
  const isKept = ({ key, hash }: Unit): boolean => present.some((other) => other.key === key && other.hash === hash);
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
      return [verdict, { subject, files: [site.unit.file], exposures: exposures[index] }];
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
        return { stakes: [demand, ...gravityOf(outcome)], guards: [[`from ${file} ${key}`]] };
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
