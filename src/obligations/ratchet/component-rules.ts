// A rule that reads a file's `component` can be loosened while its own text stays as it was.
//
// Take `when f.component !== "legacy"`, or `when f.component === null`. Wider `files` for `legacy` take files out of the
// first rule, and any new component takes files out of the second. So when a component gains or loses paths, each such
// rule is compared with itself: once as it read those paths under the base's components, and once as it reads them now.

import type { Component, Rule, Spec } from "../../dsl/spec.js";
import type { Expr } from "../../ir/syntax.js";
import { rewrite, walk } from "../../ir/walk.js";
import { byName } from "../rule/facts/files.js";
import { valuesOf } from "../rule/shape.js";
import { all, any, build, NOWHERE } from "./formulas.js";
import { pathWeakening } from "./paths.js";
import type { Edit, Weakening } from "./row.js";
import { letsMoreThrough } from "./rule.js";

type Read = Expr & { kind: "member" };

/** The paths that match `within` and not `outside`. */
interface Region {
  within: string[];
  outside?: string[];
}

/** A rule that reads nothing else knows of a file only where it lies. */
const ABOUT_PLACES = /^(component|path|matches|(starts|ends)With|status|files|from|to|every|some|filter|length)$/;

/** A component that is added has no `before`, and one that is removed has no `after`. */
export async function loosenedRules(
  before: Component | undefined,
  after: Component | undefined,
  edit: Edit,
): Promise<Weakening[]> {
  const { baseSpec, spec } = edit;
  const { name } = (after ?? before) as Component;
  const rules = baseSpec.rules.filter((rule) => rule.level !== "warn" && readsComponents(rule));
  if (rules.length === 0) return [];
  const regions = [...pathsOnlyIn(after, before), ...pathsOnlyIn(before, after)];
  if (regions.length === 0) return [];
  const formerOwners = ownersWithin(regions, baseSpec);
  const presentOwners = ownersWithin(regions, spec);
  const names = [...formerOwners, ...presentOwners].map((owner) => owner.name);
  const absent = before && after ? undefined : name;

  const found: Weakening[] = [];
  // A broken seal comes first, since nobody can approve it.
  for (const rule of rules.toSorted((a, b) => Number(b.sealed === true) - Number(a.sealed === true))) {
    if (asksOnlyAboutOthers(rule, names) || (!pathsOnlyIn(before, after)[0] && demandsSomeComponent(rule))) continue;
    const values = valuesOf(rule, baseSpec);
    const under = (owners: Component[]) => ({ rule: readingAs(rule, regions, owners, absent), values });
    const weakenings = takesEntriesApart(rule)
      ? [{ message: "files have another `component`, which it reads by destructuring", undecided: true }]
      : await letsMoreThrough(under(formerOwners), under(presentOwners), edit);
    for (const { message, ...rest } of weakenings)
      found.push({ ...rest, message: `under \`${rule.name}\`, ${message}`, loosens: rule.key, at: undefined });
  }
  return found;
}

function pathsOnlyIn(one: Component | undefined, other: Component | undefined): Region[] {
  const region = one && { within: one.files, outside: other?.files };
  return region && hasPaths(region) ? [region] : [];
}

function hasPaths({ within, outside }: Region, ...alsoWithin: string[][]): boolean {
  return pathWeakening({ within: [within, ...alsoWithin], outside: outside ? [outside] : [], word: String }).length > 0;
}

/** In the order in which `componentOf` prefers them. */
function ownersWithin(regions: Region[], { components }: Spec): Component[] {
  return components.filter(({ files }) => regions.some((region) => hasPaths(region, files))).sort(byName);
}

const isComponentKey = (key: Expr): boolean => key.kind === "literal" && key.value === "component";

function asRead(expr: Expr): Read | undefined {
  const read = expr.kind === "chain" ? expr.expr : expr;
  return read.kind === "member" && isComponentKey(read.key) ? read : undefined;
}

function partsOf(syntax: unknown, test: (expr: Expr) => boolean): Expr[] {
  const found: Expr[] = [];
  walk(syntax, (expr) => void (test(expr) && found.push(expr)));
  return found;
}

const readsIn = (syntax: unknown): Expr[] => partsOf(syntax, (expr) => expr.kind === "member" && !!asRead(expr));
const readsComponents = (rule: Rule): boolean => readsIn(rule).length > 0 || takesEntriesApart(rule);

function takesEntriesApart(rule: Rule): boolean {
  const bindsComponent = (expr: Expr): boolean =>
    expr.kind === "function" && partsOf(expr.fn.params, isComponentKey).length > 0;
  return partsOf(rule, bindsComponent).length > 0;
}

/** The constants that reads of `component` are compared with, one for each such read. */
function comparedWith(syntax: unknown): unknown[] {
  const constants: unknown[] = [];
  walk(syntax, (expr) => {
    if (expr.kind !== "binary" || !/^[=!]==?$/.test(expr.operator)) return;
    const other = asRead(expr.left) ? expr.right : asRead(expr.right) && expr.left;
    if (other?.kind === "literal") constants.push(other.value);
  });
  return constants;
}

/** The usual rule names components that the edit does not touch, and needs no solver. */
function asksOnlyAboutOthers(rule: Rule, names: string[]): boolean {
  const others = comparedWith(rule).filter((value) => typeof value === "string" && !names.includes(value));
  return others.length === readsIn(rule).length && !takesEntriesApart(rule);
}

/** `must f.component !== null` asks for a component to be declared, so declaring one meets it and does not evade it. */
function demandsSomeComponent(rule: Rule): boolean {
  const testsForNone = comparedWith(rule.must).filter((value) => value === null);
  const readsMore = (expr: Expr): boolean =>
    expr.kind === "member" && !(expr.key.kind === "literal" && ABOUT_PLACES.test(String(expr.key.value)));
  return (
    testsForNone.length === readsIn(rule).length && partsOf(rule, readsMore).length === 0 && !takesEntriesApart(rule)
  );
}

/**
 * The rule with each read of `component` spelled out for the paths in `regions`, which belong to the first of `owners` that
 * matches. Any other path keeps the component that it has, which cannot be the `absent` one.
 */
function readingAs(rule: Rule, regions: Region[], owners: Component[], absent: string | undefined): Rule {
  const whole = (expr: Expr): Expr => ({ kind: "chain", expr, at: NOWHERE });
  const choice = (test: Expr, consequent: Expr, alternate: Expr): Expr => ({
    kind: "conditional",
    test,
    consequent,
    alternate,
    at: NOWHERE,
  });
  return rewrite(rule, (expr) => {
    const read = asRead(expr);
    if (!read) return undefined;
    const callee = { ...read, key: build.literal("matches") };
    const matches = (globs: string[]): Expr =>
      whole({ kind: "call", callee, args: globs.map(build.literal), at: NOWHERE });
    const isIn = ({ within, outside }: Region): Expr =>
      all([matches(within), ...(outside ? [build.not(matches(outside))] : [])]);
    const none = build.literal(null);
    const owner = owners.reduceRight(
      (rest, { name, files }) => choice(matches(files), build.literal(name), rest),
      none,
    );
    const kept =
      absent === undefined
        ? whole(read)
        : choice(build.binary("===", whole(read), build.literal(absent)), none, whole(read));
    return choice(any(regions.map(isIn)), owner, kept);
  });
}
