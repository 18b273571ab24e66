// Judges each site of a policy by one run (see `policy.ts`), and finds the path to show where the rule is broken.
//
// A site is a call that the rule speaks of. A "suspect" is a site that only may lead to such a call. Each time that the
// run met a site, it left a check, which has the condition under which the rule is broken there. A site is broken if one
// of those conditions can hold, and unknown if the run can reach code that it did not follow and that may hide the call.

import type { CallRule } from "../../../ir/calls.js";
import type { Expr, Fn, Program } from "../../../ir/syntax.js";
import { walk } from "../../../ir/walk.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Answer } from "../../../solver/runner.js";
import type { Breach, CodeRange, PolicyProblem, PolicySite, SiteOutcome } from "../api.js";
import { boundaryOf, containsRange, isAt } from "../outside/boundary.js";
import { judgedAlone } from "../outside/stranded.js";
import type { CheckEvent, Gap } from "../state/machine.js";
import { rootsOf, shownName } from "../state/trail.js";
import { blameOutside, nothingChanges, nothingFails, nothingIsSkipped } from "./blame.js";
import { settleInvariants } from "./invariants.js";
import type { Session } from "./session.js";

const MAX_BRANCHES_SHOWN = 3;
const MAX_ARRIVALS = 8;
const UNDECIDED = "the solver could not decide it within its budget";

/** All that stands between a site and its proof. */
interface Doubts {
  site: PolicySite;
  checks: CheckEvent[];
  gaps: Gap[];
}

/** Whether the rule is broken whenever the call is made. */
const isCertain = ({ violation, when, mayMissGuard }: CheckEvent): boolean => violation === when && !mayMissGuard;

function breachAt(check: CheckEvent): Breach {
  const clause = check.unmatched === check.when ? undefined : 0;
  const { at, stack: calls } = check;
  return { status: "broken", at, calls, branches: [], clause, isExact: false, isCertain: isCertain(check) };
}

/** Whether a rule uses `<`, `<=`, `>` or `>=`. */
function comparesSizes({ when, must }: CallRule): boolean {
  let found = false;
  walk([when, must], (expr) => {
    found ||= expr.kind === "binary" && /^[<>]=?$/.test(expr.operator);
  });
  return found;
}

/** The function that stands closest around a place. */
function functionAround(program: Program, place: CodeRange): Fn | undefined {
  let found: Fn | undefined;
  walk(program.bindings, (expr) => {
    const parts = expr.kind === "class" || expr.kind === "object" ? expr.members : [expr];
    const functions = parts.flatMap((part) => ("fn" in part ? part.fn : []));
    for (const fn of expr.kind === "class" && expr.construct ? [...functions, expr.construct] : functions)
      if (containsRange(fn.at, place) && (!found || containsRange(found.at, fn.at))) found = fn;
  });
  return found;
}

/** No run can say anything of a place that is not in the program as code, such as one in a generator. */
function gapAt(program: Program, place: CodeRange, judged: CodeRange[]): Gap | undefined {
  let isPresent = judged.some((at) => isAt(at, place));
  let construct: Expr | undefined;
  walk(program.bindings, (expr) => {
    if (expr.kind === "unsupported" && containsRange(expr.at, place)) construct = expr;
    isPresent ||= expr.kind !== "unsupported" && (containsRange(place, expr.at) || isAt(expr.at, place));
    return !isPresent && expr.kind !== "unsupported";
  });
  if (isPresent) return undefined;
  const what = construct?.kind === "unsupported" ? construct.what : "the code around it";
  return { when: t.TRUE, reason: `${what} is beyond the prover`, at: construct?.at };
}

export class SiteJudge {
  readonly #session: Session;
  readonly #program: Program;
  readonly #problem: PolicyProblem;
  #hasInvariants = false;

  constructor(session: Session, program: Program, problem: PolicyProblem) {
    this.#session = session;
    this.#program = program;
    this.#problem = problem;
  }

  /** One outcome for each site that is not settled. */
  async judge(): Promise<(SiteOutcome | undefined)[]> {
    const { sites, isEntry, rule } = this.#problem;
    const outcomes = new Map<PolicySite, SiteOutcome>();
    const open = sites.filter(({ isSettled }) => !isSettled).map((site) => this.#doubtsOf(site));
    if (rule.isLenient) {
      for (const { site, checks } of open) outcomes.set(site, await this.#judgeLeniently(site.isSuspect ? [] : checks));
      return sites.map((site) => outcomes.get(site));
    }
    for (const { site, checks } of isEntry ? [] : open) {
      // Whether such a call can be reached at all is asked at the entry.
      const certain = checks.find(isCertain);
      if (certain) outcomes.set(site, breachAt(certain));
    }
    await this.#judgeTogether(open, outcomes);
    return sites.map((site) => outcomes.get(site));
  }

  /** Queries are dear, so all sites are asked about at once, and again without those that one model shows to fail. */
  async #judgeTogether(all: Doubts[], outcomes: Map<PolicySite, SiteOutcome>): Promise<void> {
    const open = all.filter(({ site }) => !outcomes.has(site));
    const conditions = open.flatMap(({ checks, gaps }) => [
      ...checks.map(({ violation }) => violation),
      ...gaps.map(({ when }) => when),
    ]);
    const answer = await this.#ask(conditions);
    const isTrue = (term: Term): boolean => answer.status === "sat" && answer.values[conditions.indexOf(term)] === true;
    for (const { site, checks, gaps } of open) {
      const check = checks.find(({ violation }) => isTrue(violation));
      const gap = gaps.find(({ when }) => isTrue(when));
      if (check) outcomes.set(site, { ...(await this.#breachOf(check)), arrivals: await this.#arrivals(checks) });
      else if (gap) outcomes.set(site, { status: "unknown", reason: gap.reason, at: gap.at, help: gap.help });
    }
    if (open.some(({ site }) => outcomes.has(site))) return this.#judgeTogether(open, outcomes);

    const reason = answer.status === "unknown" ? answer.reason : UNDECIDED;
    for (const each of open)
      outcomes.set(each.site, answer.status === "unsat" ? this.#withoutDoubt(each) : { status: "unknown", reason });
  }

  /**
   * Counts the chains of calls by which the entry may reach a site with the rule broken. If a change adds a chain, the
   * breach is not old debt.
   */
  async #arrivals(checks: CheckEvent[]): Promise<number | undefined> {
    const chainOf = ({ stack }: CheckEvent): string => stack.map(({ file, end }) => `${file}:${end}`).join();
    const chains = [...new Set(checks.map(chainOf))].slice(0, MAX_ARRIVALS);
    if (!this.#problem.isEntry || chains.length < 2) return undefined;
    let count = 0;
    for (const chain of chains) {
      const violations = checks.filter((check) => chainOf(check) === chain).map(({ violation }) => violation);
      if ((await this.#ask(violations)).status !== "unsat") count++;
    }
    return count;
  }

  /** Broken only if the call can be made, and breaks the rule whenever it is. */
  async #judgeLeniently(checks: CheckEvent[]): Promise<SiteOutcome> {
    const mayHold = await this.#ask(checks.map(({ when, violation }) => t.and(when, t.not(violation))));
    for (const check of mayHold.status === "unsat" ? checks : [])
      if ((await this.#ask([check.violation])).status === "sat")
        return { ...(await this.#explain(check)), isCertain: true, blame: undefined };
    return { status: "unreached" };
  }

  #doubtsOf(site: PolicySite): Doubts {
    const { m } = this.#session;
    const checks = m.events.filter((event) => event.kind === "check").filter((check) => this.#counts(check, site));
    const places = [site, ...this.#problem.steps.flatMap(({ ways }) => ways)];
    const unread = places.flatMap((place) => gapAt(this.#program, place, m.own(judgedAlone)) ?? []);
    return { site, checks, gaps: [...unread, ...this.#hiding(site), ...checks.flatMap(({ gaps }) => gaps), ...m.gaps] };
  }

  #withoutDoubt({ site, checks }: Doubts): SiteOutcome {
    if (checks.length > 0) return { status: "proved", assumed: [...boundaryOf(this.#session.m).used] };
    if (site.isSuspect || this.#isRuledOut(site)) return { status: "unreached" };
    return { status: "unknown", reason: "the prover found no way to the call, and could not rule one out" };
  }

  /** Whether a check belongs to a site. A suspect answers for the matching calls that are at no known site. */
  #counts({ at }: CheckEvent, site: PolicySite): boolean {
    if (!site.isSuspect) return isAt(at, site);
    if (at && site.counts?.(at.file) === false) return false;
    return !this.#problem.sites.some((other) => !other.isSuspect && isAt(at, other));
  }

  /** The code that the run did not follow, and that holds the site or a call on the way to it. */
  #hiding(site: PolicySite): Gap[] {
    const { steps } = this.#problem;
    const places = steps.map((step) => ({ step, ways: step === steps.at(-1) ? [site] : step.ways }));
    return this.#session.m.events
      .filter((event) => event.kind === "hidden")
      .filter(({ code }) => {
        if (!code) return site.isSuspect;
        return places.some(({ step, ways }) => {
          // The run stands for every call of its first function, and a method's other callers are judged apart.
          const isCovered = (step === steps[0] || step.isMethod) && containsRange(code, step.range);
          return !isCovered && ways.some((way) => containsRange(code, way));
        });
      });
  }

  /** With no check at a site, the run has to have passed by the site, or by a call on the way to it. */
  #isRuledOut(site: PolicySite): boolean {
    const { entered } = boundaryOf(this.#session.m);
    const wasEntered = (place: CodeRange): boolean => {
      const fn = functionAround(this.#program, place);
      return [...entered].some(({ at }) => fn !== undefined && isAt(at, fn.at));
    };
    const { steps } = this.#problem;
    const missed = steps.findIndex(({ range }) => ![...entered].some(({ at }) => isAt(at, range)));
    if (missed < 0) return wasEntered(site);
    const step = steps[missed];
    const caller = steps[missed - 1];
    if (!step || !caller) return false;
    const isFixedFunction = this.#program.bindings[step.start.entry]?.stability === "fixed" && !step.isMethod;
    return isFixedFunction && caller.ways.every((way) => way.isCall && wasEntered(way));
  }

  /** Whether any of these can hold. Invariants are dear, so they are looked for last, and only for a rule about bounds. */
  async #ask(conditions: Term[]): Promise<Answer> {
    const session = this.#session;
    const { isThorough, rule } = this.#problem;
    const answer = await session.ask(t.anyOf(conditions), "proof", conditions);
    const mayHelp = isThorough && session.m.summaries.length > 0 && comparesSizes(rule);
    if (answer.status === "unsat" || this.#hasInvariants || !mayHelp) return answer;
    this.#hasInvariants = true;
    await settleInvariants(session);
    return this.#ask(conditions);
  }

  /** Describes a breach. If it can only happen after module state has changed, that state is named. */
  async #breachOf(check: CheckEvent): Promise<Breach> {
    const session = this.#session;
    const parts = new Set(isCertain(check) ? [] : t.subterms([check.violation]));
    const isModuleState = ([name, flag]: [string, Term]): boolean => name.startsWith("`") && parts.has(flag);
    const changes = [...boundaryOf(session.m).suspects].filter(isModuleState);
    const unchanged = t.and(check.violation, ...changes.map(([, flag]) => t.not(flag)));
    const needsChange = changes.length > 0 && (await session.ask(unchanged, "invariant")).status === "unsat";
    const breach = this.#problem.isEntry ? await this.#explain(check) : breachAt(check);
    return needsChange ? { ...breach, state: changes.map(([name]) => name.slice(1, -1)) } : breach;
  }

  /** Finds a path to show. One on which nothing fails, and nothing that was left out matters, is the easiest to believe. */
  async #explain(check: CheckEvent): Promise<Breach> {
    const session = this.#session;
    const { m } = session;
    const { steps, isThorough } = this.#problem;
    const { violation, unmatched, failedClauses } = check;
    const before = m.events.slice(0, m.events.indexOf(check));
    const stubs = before
      .filter((event) => event.kind === "call")
      .filter(({ callee }) => rootsOf(callee).some(({ code }) => code));
    const unfollowed = [...new Set(stubs.map(({ callee }) => shownName(callee.names)).reverse())].filter(Boolean);
    const branches = before
      .filter((event) => event.kind === "branch")
      .filter((branch) => steps.some(({ range }) => containsRange(range, branch.at)));
    const values = [unmatched, ...failedClauses, ...branches.flatMap((branch) => [branch.when, branch.test])];
    const exact = t.and(nothingChanges(m), nothingIsSkipped(m), ...stubs.map((call) => t.not(call.when)));
    const calm = t.and(nothingChanges(m), nothingFails(m));
    // The conditions to try, in order. Only a model of one in `exactly` can be a real run.
    const exactly = isCertain(check) ? [] : [t.and(exact, nothingFails(m)), ...(isThorough ? [exact] : [])];
    const loosely = isThorough || isCertain(check) ? [calm, t.TRUE] : [];
    for (const preference of new Set([...exactly, ...loosely])) {
      const answer = await session.ask(t.and(violation, preference), "tidying", values);
      if (answer.status !== "sat") continue;
      const isTrue = (term: Term): boolean => answer.values[values.indexOf(term)] === true;
      const parts = new Set(t.subterms([violation]));
      const isRough =
        check.mayMissGuard || m.approximations.length > 0 || m.summaries.some(({ invariant }) => parts.has(invariant));
      const needsBlame = preference === t.TRUE && !exactly.includes(preference) && !isCertain(check);
      const taken = branches.filter((branch) => isTrue(branch.when)).slice(-MAX_BRANCHES_SHOWN);
      return {
        ...breachAt(check),
        branches: taken.map((branch) => ({ at: branch.at, isTrue: isTrue(branch.test) })),
        clause: isTrue(unmatched) ? undefined : Math.max(failedClauses.findIndex(isTrue), 0),
        unfollowed,
        isExact: exactly.includes(preference) && !isRough,
        blame: needsBlame ? await blameOutside(session, violation, undefined) : undefined,
      };
    }
    return { ...breachAt(check), unfollowed };
  }
}
