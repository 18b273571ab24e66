// Links each requirement to what refines, satisfies and delivers it, and to the tests that cite it as `[PAY-1]`.

import { globMatcher } from "../../base/text/glob.js";
import type { Declared, Spec } from "../../dsl/spec.js";
import type { TestResult } from "../../engines/test-runner/result.js";

export interface Satisfier {
  kind: "component" | "contract" | "policy" | "rule" | "workflow";
  declaration: Declared;
}

export interface Links {
  refinedBy: string[];
  satisfiedBy: Satisfier[];
  deliveredBy: string[];
}

const known = new WeakMap<Spec, Map<string, Links>>();

/** By requirement. */
export function linksOf(spec: Spec): Map<string, Links> {
  const kept = known.get(spec);
  if (kept) return kept;
  const links = new Map<string, Links>(
    spec.requirements.map(({ name }) => [name, { refinedBy: [], satisfiedBy: [], deliveredBy: [] }]),
  );
  for (const { name, refines } of spec.requirements) for (const id of refines) links.get(id)?.refinedBy.push(name);
  for (const { name, delivers } of spec.features) for (const id of delivers) links.get(id)?.deliveredBy.push(name);
  for (const kind of ["component", "contract", "policy", "rule", "workflow"] as const) {
    for (const declaration of kind === "policy" ? spec.policies : spec[`${kind}s`])
      for (const id of declaration.satisfies) links.get(id)?.satisfiedBy.push({ kind, declaration });
  }
  known.set(spec, links);
  return links;
}

/** A component says where a requirement is met, and proves nothing about it. */
export function proofsOf(spec: Spec, id: string): (Satisfier & { kind: Exclude<Satisfier["kind"], "component"> })[] {
  const satisfiers = linksOf(spec).get(id)?.satisfiedBy ?? [];
  return satisfiers.flatMap(({ kind, declaration }) => (kind === "component" ? [] : [{ kind, declaration }]));
}

/** `[PAY-1]`, or `[PAY-1, PAY-2]`. */
function tagsOf(name: string): string[] {
  return [...name.matchAll(/\[([^[\]]+)\]/g)].flatMap((match) => (match[1] ?? "").split(",").map((tag) => tag.trim()));
}

/** The names under which a test may cite a requirement. One that is read from Markdown may have several. */
export function namesOf(spec: Spec, id: string): string[] {
  return [id, ...(spec.requirements.find(({ name }) => name === id)?.aliases ?? [])];
}

/**
 * The tests that cite a requirement. spec-kit has an `FR-001` in every feature, so such a shared name cites the one
 * whose feature alone has the test's file among its `tests`.
 */
export function testsOf(spec: Spec, id: string, tests: readonly TestResult[]): TestResult[] {
  const names = namesOf(spec, id);
  const holds = (requirement: string, file: string): boolean =>
    spec.features.some(({ delivers, tests }) => delivers.includes(requirement) && globMatcher(tests)(file));
  const cites = (tag: string, file: string | undefined): boolean => {
    if (tag === id || !names.includes(tag)) return tag === id;
    const rivals = spec.requirements.filter(
      (other) => other.name !== id && (other.name === tag || other.aliases?.includes(tag)),
    );
    return rivals.length === 0 || (!!file && holds(id, file) && !rivals.some(({ name }) => holds(name, file)));
  };
  // A file's path is no tag, though a route's folder may be called `[id]`.
  return tests.filter(
    ({ name, file, wholeFile }) => !wholeFile && name.includes("[") && tagsOf(name).some((tag) => cites(tag, file)),
  );
}
