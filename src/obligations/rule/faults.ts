// Lists everything that is wrong with one subject of a rule, so that the base and the head can be compared. A failure
// counts as old debt only if it has no fault that the base lacks, and no fault that is further from passing.
//
// For `must !files.some(f => f.lines > 400)`, a repository whose `a.ts` has 410 lines has three faults: the clause itself,
// its culprit `a.ts`, and within that culprit the comparison, which is 10 from passing.
//
// That distance is the fault's "gap", and a "culprit" is an entry of a list that makes a test fail. A fault is named by
// the path that leads to it through the clause, which `within` and `key` hold as text.

import type { Rule } from "../../dsl/spec.js";
import { HOST } from "../../engines/regex/index.js";
import { evaluate, type Locals } from "../../ir/evaluate.js";
import { printExpr, printValue } from "../../ir/print.js";
import type { Expr } from "../../ir/syntax.js";
import { freeLocals, methodOf, parametersOf, rewrite, walk } from "../../ir/walk.js";
import { isAboutSecrets } from "./conceal.js";
import { inlined } from "./explain.js";
import { aboutAnything } from "./facts/describe.js";
import { type About, aboutOf, matchesOf, Unknowable } from "./facts/item.js";
import type { Failure } from "./judge.js";

/** By fault: how far it is from passing, once for each time that it occurs. */
export type Faults = Map<string, number[]>;

/** How a state's files are named, so that the base's and the head's can be compared. */
export interface Naming {
  path(file: string): string;
  /** Tells one content of a file from another. */
  content(file: string): string;
}

type Outcome = { value: unknown } | { error: unknown };
type Call = Expr & { kind: "call" };
type Logical = Expr & { kind: "logical" };

const COMPARISONS = new Set(["<", "<=", ">", ">=", "===", "!==", "==", "!="]);
const SEARCHES: unknown[] = ["every", "some", "find", "findLast", "findIndex", "findLastIndex", "filter"];
/** A position is no measure of how far a clause is from passing. */
const POSITIONS: unknown[] = ["findIndex", "findLastIndex", "indexOf", "lastIndexOf"];
/** Such as `["a", "b"]` or `f.path`. */
const LIST_OR_PATH = /^\[|\b(path|name)$/;
/** No name in a spec has a space. */
const STAND_IN = "some entries";

export const identityOf = ({ name, files }: About, { path }: Naming): string => JSON.stringify([name, files.map(path)]);

export function isNoWorse(now: Faults, before: Faults): boolean {
  const descending = (gaps: number[]): number[] => gaps.toSorted((a, b) => b - a);
  return [...now].every(([fault, gaps]) => {
    const oldGaps = descending(before.get(fault) ?? []);
    return descending(gaps).every((gap, i) => gap <= (oldGaps[i] ?? -1));
  });
}

/** A judgement stops at a subject's first failing clause, so every clause is looked at here. Call it inside `withRegexes`. */
export function faultsOf(rule: Rule, { clause, locals, subjects, doubt }: Failure, naming: Naming): Faults {
  const collector = new Collector(naming, isAboutSecrets(rule));
  if (rule.when.includes(clause)) collector.visit(clause.expr, true, locals, "when");
  for (const { expr } of rule.must) collector.visit(expr, true, locals, "must");
  // `when f.contains(/eval/)  must f.matches("legacy/**")` forbids each match, just as a `must` would.
  // That is not so if the `must` asks for something, such as a test, which mends the subject once and for all.
  if (!rule.must.every(({ expr }) => asksForMatch(expr, true)))
    for (const { expr } of rule.when) for (const part of conjunctsOf(expr)) collector.noteSelection(part, locals);
  for (const subject of subjects) collector.loading(subject, "subject");
  if (doubt) for (const subject of subjects) collector.unreadable(subject, "subject");
  return collector.faults;
}

function outcomeOf(expr: Expr, locals: Locals): Outcome {
  try {
    return { value: evaluate(expr, locals, HOST) };
  } catch (error) {
    return { error };
  }
}

const isAsWanted = (outcome: Outcome, wanted: boolean): boolean => "value" in outcome && !!outcome.value === wanted;
const resultOf = (outcome: Outcome): unknown => ("value" in outcome ? outcome.value : undefined);
const textOf = (expr: Expr): string => printExpr(expr, { spec: true });

const receiverOf = ({ callee }: Call): Expr => (callee as Expr & { kind: "member" }).object;

/** The expression with each `define` written out, except inside callbacks. */
function writtenOut(expr: Expr): Expr {
  const plain = inlined(expr);
  return rewrite(plain, (part) => (part === plain && part.kind !== "function" ? undefined : outsideCallbacks(part)));
}

const outsideCallbacks = (part: Expr): Expr => (part.kind === "function" ? part : writtenOut(part));

/** The outermost parts that pass the test, outside callbacks. */
function partsOf(whole: Expr, test: (part: Expr) => boolean): Expr[] {
  const found: Expr[] = [];
  walk(whole, (part) => {
    if (part.kind === "function") return false;
    const passes = test(part);
    if (passes) found.push(part);
    return !passes;
  });
  return found;
}

const isPath = (expr: Expr): boolean => expr.kind === "local" || (expr.kind === "member" && isPath(expr.object));

function isCondition(expr: Expr): boolean {
  if (expr.kind === "logical") return expr.operator !== "??";
  if (expr.kind === "binary") return COMPARISONS.has(expr.operator);
  return (expr.kind === "unary" && expr.operator === "!") || methodOf(expr) === "some" || methodOf(expr) === "every";
}

function conjunctsOf(written: Expr): Expr[] {
  const expr = inlined(written);
  return expr.kind === "logical" && expr.operator === "&&" ? [expr.left, expr.right].flatMap(conjunctsOf) : [expr];
}

const withoutChain = (expr: Expr): Expr => (expr.kind === "chain" ? expr.expr : expr);
const seeksMatch = (expr: Expr): boolean => /^(contains|calls)$/.test(String(methodOf(withoutChain(expr))));

/** Whether one added line, call or entry would mend the test, as it does `f.contains(/"use client"/)`. */
function asksForMatch(written: Expr, wanted: boolean): boolean {
  const expr = inlined(written);
  if (expr.kind === "unary" && expr.operator === "!") return asksForMatch(expr.operand, !wanted);
  if (expr.kind === "logical") return sidesOf(expr, wanted).some((side) => asksForMatch(side.expr, side.wanted));
  const test = withoutChain(expr);
  const method = methodOf(test);
  if (method === "every") return !wanted;
  // A constant list, or a file's path, is not something that an edit adds to.
  if (method === "includes") return wanted && !LIST_OR_PATH.test(textOf(receiverOf(test as Call)));
  return wanted && (seeksMatch(test) || SEARCHES.includes(method));
}

function sidesOf({ operator, left, right }: Logical, wanted: boolean): { expr: Expr; wanted: boolean }[] {
  return [
    { expr: left, wanted: operator === "==>" ? !wanted : wanted },
    { expr: right, wanted },
  ];
}

/** How far apart the sides of a comparison of numbers are. */
function gapOf(test: Expr, locals: Locals): number | undefined {
  if (test.kind !== "binary" || !COMPARISONS.has(test.operator)) return undefined;
  if (partsOf(test, (part) => POSITIONS.includes(methodOf(part))).length > 0) return undefined;
  const left = resultOf(outcomeOf(test.left, locals));
  const right = resultOf(outcomeOf(test.right, locals));
  if (typeof left !== "number" || typeof right !== "number") return undefined;
  return Number.isNaN(left - right) ? Number.POSITIVE_INFINITY : Math.abs(left - right);
}

/** A test that fails, with what it reads and the faults that it lies within. */
interface FailingTest {
  test: Expr;
  wanted: boolean;
  locals: Locals;
  key: string;
}

class Collector {
  readonly faults: Faults = new Map();

  /** Off while one added line would mend the clause, however many matches there are on its other side. */
  private countsMatches = true;

  /** With `tellsMatchesApart`, other text that matches is another fault, as one leaked key for another is. */
  constructor(
    private readonly naming: Naming,
    private readonly tellsMatchesApart: boolean,
  ) {}

  /** Notes every part of the expression that keeps it from coming out as `wanted`. */
  visit(written: Expr, wanted: boolean, locals: Locals, within: string): void {
    const expr = inlined(written);
    const outcome = outcomeOf(expr, locals);
    if (isAsWanted(outcome, wanted)) return;
    if (expr.kind === "unary" && expr.operator === "!") this.visit(expr.operand, !wanted, locals, within);
    else if (expr.kind === "logical" && expr.operator !== "??") {
      const { countsMatches } = this;
      const eitherWillDo = (expr.operator === "&&") !== wanted;
      this.countsMatches &&= !(eitherWillDo && asksForMatch(expr, wanted));
      for (const side of sidesOf(expr, wanted)) this.visit(side.expr, side.wanted, locals, within);
      this.countsMatches = countsMatches;
    } else if (expr.kind === "conditional") {
      // The branch that is not taken counts too, or a test that always picks `false` would switch it off.
      this.visitAsItIs(expr.test, locals, within);
      for (const branch of [expr.consequent, expr.alternate]) this.visit(branch, wanted, locals, within);
    } else {
      const key = `${within} > ${wanted} ${textOf(expr)}`;
      this.failing({ test: writtenOut(expr), wanted, locals, key }, outcome);
    }
  }

  /** Any edit to what cannot be read could hide a fault, so only the very same content is old debt. */
  unreadable(entry: unknown, within: string): void {
    for (const file of aboutAnything(entry).files) this.note(`${within} unreadable ${this.naming.content(file)}`);
  }

  /** Notes by how much a condition of a `when` holds. */
  noteSelection(condition: Expr, locals: Locals): void {
    const isLimit = condition.kind === "binary" && /^[<>]/.test(condition.operator);
    if (isLimit) this.note(`when ${textOf(condition)}`, gapOf(condition, locals));
    else this.matches(condition, locals, "when");
  }

  /** Notes each match of a search such as `f.contains(/eval/)`, so that a second one is a new fault. */
  private matches(test: Expr, locals: Locals, within: string): void {
    const call = withoutChain(test);
    if (call.kind !== "call" || !seeksMatch(call) || !isAsWanted(outcomeOf(test, locals), true)) return;
    const entry = resultOf(outcomeOf(receiverOf(call), locals)) as Record<string, unknown> | undefined;
    const args = resultOf(outcomeOf({ kind: "array", items: call.args, at: call.at }, locals)) as unknown[];
    for (const text of matchesOf(entry?.[String(methodOf(call))], args) ?? [])
      this.note(`${within} match of ${textOf(call)} ${this.tellsMatchesApart ? text : ""}`);
  }

  /** An import that is loaded at run time is worse than one of types only. */
  loading(entry: unknown, within: string): void {
    if (aboutOf(entry)?.isLoaded) this.note(`${within} at run time`);
  }

  private note(fault: string, gap = 0): void {
    const gaps = this.faults.get(fault) ?? [];
    gaps.push(gap);
    this.faults.set(fault, gaps);
  }

  /** For a condition of which it is not known which outcome would help: the one that it has is taken for the fault. */
  private visitAsItIs(condition: Expr, locals: Locals, within: string): void {
    this.visit(condition, !resultOf(outcomeOf(condition, locals)), locals, within);
  }

  /** Notes a test that is no `!`, `&&`, `||` or `?:`, and then the matches, conditions and culprits inside it. */
  private failing(failing: FailingTest, outcome: Outcome): void {
    const { test, locals, key } = failing;
    const gap = gapOf(test, locals);
    this.note(key, gap);
    // The search may stand inside a comparison, as in `f.contains(/eval/) === false`.
    if (this.countsMatches) for (const search of partsOf(test, seeksMatch)) this.matches(search, locals, key);
    for (const inner of partsOf(test, (part) => part !== test && isCondition(part)))
      this.visitAsItIs(inner, locals, key);

    const lists = partsOf(test, (part) => isPath(part) && Array.isArray(resultOf(outcomeOf(part, locals))));
    const hasCulprits = this.noteCulprits(failing, lists, "error" in outcome);
    if (lists.length > 0) this.noteUnexplainedValues(failing, hasCulprits || gap !== undefined);
  }

  /** Notes the entries that make a test fail, and returns whether it found any. `lists` are those that the test reads. */
  private noteCulprits(failing: FailingTest, lists: Expr[], threw: boolean): boolean {
    const { test } = failing;
    const readsList = (side: Expr): boolean => partsOf(side, (part) => lists.includes(part)).length > 0;
    // Where two lists are weighed against each other, no single entry is at fault.
    const isBalance = test.kind === "binary" && readsList(test.left) && readsList(test.right);
    let found = false;
    for (const search of searchesIn(test, !isBalance || threw)) {
      if (this.searchCulprits(failing, search, threw)) found = true;
    }
    if (found || isBalance) return found;
    // Where lists are flattened, the culprits are the entries of the inner ones.
    const flattened = partsOf(test, (part) => methodOf(part) === "flatMap" || methodOf(part) === "flat");
    const sources = flattened.length > 0 ? flattened : lists;
    const readsOneList = new Set(sources.map(textOf)).size === 1;
    return readsOneList && this.findLoneCulprits(failing, sources);
  }

  /** The entries that a search hits are culprits if the test would pass without them. */
  private searchCulprits(failing: FailingTest, search: Call, threw: boolean): boolean {
    const { locals, key } = failing;
    const list = resultOf(outcomeOf(receiverOf(search), locals));
    const [callback] = search.args;
    const predicate = callback && callback.kind !== "spread" && resultOf(outcomeOf(callback, locals));
    if (!Array.isArray(list) || typeof predicate !== "function") return false;
    // A "hit" is an entry that fails the callback of `every`, or that passes the callback of any other search.
    const wanted = methodOf(search) === "every";
    const outcomes = list.map((entry, index): Outcome => {
      try {
        return { value: predicate(entry, index, list) };
      } catch (error) {
        return { error };
      }
    });
    const others = list.filter((_, index) => isAsWanted(outcomes[index] as Outcome, wanted));
    if (others.length === list.length) return false;
    const passesWith = (entries: unknown[]): boolean =>
      isAsWanted(withEntries(failing, [receiverOf(search)], entries).outcome, failing.wanted);
    // Of a test that throws, it is not known which entries matter.
    if (!threw && !passesWith(others)) return false;
    // A count that tolerates some hits is a budget, which its gap measures.
    const firstHit = list[outcomes.findIndex((outcome) => !isAsWanted(outcome, wanted))];
    if (!threw && methodOf(search) === "filter" && passesWith([firstHit])) return false;
    for (const [index, outcome] of outcomes.entries()) {
      if (isAsWanted(outcome, wanted)) continue;
      const within = this.culprit(list[index], outcome, `${key} in ${textOf(search)}`);
      const body = callback && bodyOf(callback as Expr, [list[index], index, list], locals);
      if (body) this.visit(body.expr, wanted, body.locals, within);
    }
    return true;
  }

  /** If the test passes on an empty list, an entry is a culprit if the test fails on that entry alone. */
  private findLoneCulprits(failing: FailingTest, sources: Expr[]): boolean {
    const { wanted, locals, key } = failing;
    const emptied = withEntries(failing, sources, []);
    const entries = resultOf(outcomeOf(sources[0] as Expr, locals));
    if (!isAsWanted(emptied.outcome, wanted) || !Array.isArray(entries)) return false;
    let found = false;
    for (const entry of entries) {
      const alone = { ...locals, [STAND_IN]: [entry] };
      const outcome = outcomeOf(emptied.test, alone);
      if (isAsWanted(outcome, wanted)) continue;
      found = true;
      const within = this.culprit(entry, outcome, key);
      this.note(`${within} alone`, gapOf(emptied.test, alone));
    }
    return found;
  }

  private culprit(entry: unknown, outcome: Outcome, key: string): string {
    const within = `${key} for ${identityOf(aboutAnything(entry), this.naming)}`;
    this.note(within);
    this.loading(entry, within);
    if ("error" in outcome && outcome.error instanceof Unknowable) this.unreadable(entry, within);
    return within;
  }

  /** Records the values that no gap or culprit accounts for. Any change to one then counts as a new fault. */
  private noteUnexplainedValues({ test, locals, key }: FailingTest, measured: boolean): void {
    const isExtreme = (part: Expr): boolean => methodOf(part) === "max" || methodOf(part) === "min";
    const capped = (partsOf(test, isExtreme) as Call[]).flatMap(({ args }) => args);
    const compared = !measured && test.kind === "binary" ? [test.left, test.right] : [];
    for (const part of [...capped, ...compared]) {
      if (part.kind === "spread" || freeLocals(part).size === 0) continue;
      const value = resultOf(outcomeOf(part, locals));
      if (typeof value !== "object") this.note(`${key} with ${textOf(part)} = ${printValue(value)}`);
    }
  }
}

/** The searches whose result the test asks about. A `filter` is one only where its hits are counted or picked from. */
function searchesIn(test: Expr, withFilters: boolean): Call[] {
  const found: Call[] = [];
  walk(test, (part) => {
    if (part.kind === "function") return false;
    if (methodOf(part) !== "filter" && SEARCHES.includes(methodOf(part))) found.push(part as Call);
    const isCounted = part.kind === "member" && part.key.kind === "literal" && /^(length|0)$/.test(`${part.key.value}`);
    if (withFilters && isCounted && methodOf(part.object) === "filter") found.push(part.object as Call);
    return true;
  });
  return found;
}

/** The test, and its outcome, with some of its lists replaced by these entries. */
function withEntries(
  { test, locals }: FailingTest,
  lists: Expr[],
  entries: unknown[],
): { test: Expr; outcome: Outcome } {
  const replaced = rewrite(test, (part) =>
    lists.includes(part) ? { kind: "local", name: STAND_IN, at: part.at } : undefined,
  );
  return { test: replaced, outcome: outcomeOf(replaced, { ...locals, [STAND_IN]: entries }) };
}

/** What an arrow function returns, with its parameters bound. Returns nothing if it takes its arguments apart. */
function bodyOf(callback: Expr, args: unknown[], locals: Locals): { expr: Expr; locals: Locals } | undefined {
  if (callback.kind !== "function" || callback.fn.params.some(({ kind }) => kind !== "target")) return undefined;
  const [statement] = callback.fn.body;
  if (statement?.kind !== "return" || !statement.value) return undefined;
  const bound = parametersOf(callback.fn).map((name, i) => [name, args[i]]);
  return { expr: statement.value, locals: { ...locals, ...Object.fromEntries(bound) } };
}
