// Judges the sites of one function: by itself first, and then from each of its callers, up to the entries.

import { once } from "../../base/once.js";
import type { CallGraph } from "../../code/facts/call-graph.js";
import type { Policy } from "../../dsl/spec.js";
import type { Breach, Doubt } from "../../engines/javascript/index.js";
import { describeAssumption } from "../contract/assumes.js";
import type { Job } from "../plan.js";
import { withAsyncGuards } from "./async-guards.js";
import { type Caller, callersOf, isEntryByItself } from "./callers.js";
import { MAX_CALLER_DEPTH, MAX_WAYS } from "./limits.js";
import { holds, proveFrom } from "./prove.js";
import type { Site } from "./sites.js";

export interface Failure {
  /** From where the obligation could go no further, down to the site's function. */
  way: Caller[];
  outcome: Breach | Doubt;
  /** Why the first of those is an entry, if it is one. */
  entry?: string;
}

export interface Verdict {
  site: Site;
  failures: Failure[];
  /** Some run makes a matching call there. */
  isReached: boolean;
  /** No caller can mend the call, so it is the same debt however it is reached. */
  isHopeless?: boolean;
  /** How many callers' runs the proof rests on. */
  callers: number;
  assumptions: Set<string>;
  cached: boolean;
}

/** With `findsAll`, a site is not given up at its first failure, so that old debt can be told from a new way in. */
export async function judgeSites(
  job: Job,
  graph: CallGraph,
  declared: Policy,
  sites: Site[],
  findsAll: boolean,
): Promise<Verdict[]> {
  const policy = withAsyncGuards(declared, graph, job.head);
  const verdicts = sites.map(
    (site): Verdict => ({
      site,
      failures: [],
      isReached: false,
      callers: 0,
      assumptions: new Set(),
      cached: !site.isReflected,
    }),
  );
  const isOpen = ({ failures, isHopeless }: Verdict): boolean => failures.length === 0 || (findsAll && !isHopeless);
  let tried = 0;

  const judgeFrom = async (way: Caller[], open: Verdict[]): Promise<void> => {
    tried++;
    const first = way[0] as Caller;
    const { unit } = first;
    const prove = (isEntry: boolean): ReturnType<typeof proveFrom> =>
      proveFrom(
        job,
        policy,
        way,
        open.map(({ site }) => site),
        isEntry,
      );
    const endsHere = policy.rule.isLenient || first.contract !== undefined;
    const lookAbove = once((): ReturnType<typeof callersOf> => {
      if (first.contract) return { entry: "is called within its contract" };
      return endsHere ? { entry: "is called" } : callersOf(graph, unit);
    });
    // Looking for callers reads the whole repository, which a function that needs none is spared.
    const isKnownEntry = way.length > 1 ? "entry" in lookAbove() : endsHere || isEntryByItself(graph, unit);
    let { outcomes, cached } = await prove(isKnownEntry);
    const above = outcomes.every(holds) ? undefined : lookAbove();
    const needsExplaining = !isKnownEntry && outcomes.some(({ status }) => status === "broken");
    if (above && "entry" in above && needsExplaining) ({ outcomes, cached } = await prove(true));
    const unmet = new Map<Verdict, Failure["outcome"]>();
    for (const [index, outcome] of outcomes.entries()) {
      const verdict = open[index] as Verdict;
      verdict.cached &&= cached;
      verdict.isReached ||= outcome.status === "proved" || outcome.status === "broken";
      verdict.isHopeless ??= outcome.status === "broken" && outcome.isCertain && policy.rule.after.length === 0;
      if (outcome.status === "broken" || outcome.status === "unknown") unmet.set(verdict, outcome);
      else if (way.length > 1) verdict.callers++;
      for (const each of outcome.status === "proved" ? outcome.assumed : [])
        verdict.assumptions.add(describeAssumption(each));
    }
    if (!above || unmet.size === 0) return;
    // A caller's contract says how it is called, if its own callers are held to that or there are none to hold.
    const contract = job.spec.contracts.find(({ file, name }) => file === unit.file && name === unit.name);
    if (contract && (contract.checksCallers || "entry" in above) && policy.rule.signature && !endsHere) {
      const note = `\`${unit.name}\` is called as its contract requires`;
      if (!contract.checksCallers) for (const verdict of unmet.keys()) verdict.assumptions.add(note);
      return judgeFrom([{ ...first, contract }, ...way.slice(1)], [...unmet.keys()]);
    }
    if ("entry" in above) {
      for (const [verdict, outcome] of unmet) verdict.failures.push({ way, outcome, entry: above.entry });
      return;
    }
    const giveUp = (reason: string): void => {
      for (const verdict of unmet.keys()) verdict.failures.push({ way, outcome: { status: "unknown", reason } });
    };
    const relies = `\`${unit.name}\` relies on its callers`;
    if (way.length > MAX_CALLER_DEPTH)
      return giveUp(`${relies}, which lie past the limit of ${MAX_CALLER_DEPTH} levels`);
    for (const caller of above.callers) {
      const left = [...unmet.keys()].filter(isOpen);
      if (left.length === 0) return;
      if (tried >= MAX_WAYS)
        return giveUp(`${relies}, and there are more than the limit of ${MAX_WAYS} ways to the call`);
      if (way.some((step) => step.unit === caller.unit)) giveUp(`${relies}, among which there is recursion`);
      else await judgeFrom([caller, ...way], left);
    }
    for (const file of above.unparsed)
      giveUp(`${relies}, and \`${file}\`, which may be one, ${graph.index.factsOf(file).fault?.reason}`);
  };
  const way = [{ unit: (sites[0] as Site).unit, ways: [] }];
  const reason = "it takes a model from a client by a computed name or by reflection";
  for (const { site, failures } of verdicts)
    if (site.isReflected) failures.push({ way, outcome: { status: "unknown", reason } });
  const provable = verdicts.filter(({ site }) => !site.isReflected);
  if (provable.length > 0) await judgeFrom(way, provable);
  return verdicts;
}
