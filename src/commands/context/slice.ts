// Lists the declarations that an edit to some files can put at stake, each with the reason. The most direct reasons
// come first, and a declaration keeps the first that applies.

import { globMatcher } from "../../base/text/glob.js";
import { isSourceFile } from "../../code/resolve/paths.js";
import { type Declared, declarationsOf, type Feature, type Spec } from "../../dsl/spec.js";
import type { Dependants } from "./dependants.js";

export interface Binding {
  declaration: Declared;
  why: string;
}

function anyMatches(globs: string[], files: Iterable<string>): boolean {
  return [...files].some(globMatcher(globs));
}

/** The workflows that a feature has to serve. They hold its routes, and may name no file that exists yet. */
export function workflowsOf({ workflows }: Spec, { name, delivers, code }: Feature): Binding[] {
  const isOwn = globMatcher(code);
  return workflows
    .filter(
      ({ satisfies, actions }) =>
        satisfies.some((id) => delivers.includes(id)) || actions.some(({ by }) => by && isOwn(by.file)),
    )
    .map((declaration) => ({ declaration, why: `has the actions and routes of ${name}` }));
}

export function bindingsOf(spec: Spec, files: string[], { direct, reaching }: Dependants): Binding[] {
  const found = new Map<string, Binding>();
  const add = <T extends Declared>(declarations: T[], why: string, binds: (declaration: T) => boolean): void => {
    for (const declaration of declarations)
      if (!found.has(declaration.key) && binds(declaration)) found.set(declaration.key, { declaration, why });
  };
  const edited = new Set(files);
  const coversFiles = ({ files: globs }: { files: string[] }): boolean => anyMatches(globs, files);
  const editsSource = files.some(isSourceFile);

  add(spec.components, "holds the file", coversFiles);
  add(spec.contracts, "is about a function in the file", ({ file }) => edited.has(file));
  add(spec.policies, "covers the calls in the file", (policy) => editsSource && coversFiles(policy));
  add(spec.workflows, "is carried out by the file", ({ actions }) =>
    actions.some(({ by }) => by && edited.has(by.file)),
  );
  add(
    spec.features,
    "has the file in its scope",
    ({ code, tests }) => anyMatches(code, files) || anyMatches(tests, files),
  );
  for (const feature of spec.features.filter(({ key, status }) => found.has(key) && status === "open"))
    for (const { declaration, why } of workflowsOf(spec, feature)) add([declaration], why, () => true);
  add(spec.values, "is read from the file", ({ file }) => edited.has(file));
  add(spec.values, "may be computed from the file", ({ file }) => reaching.has(file));
  const values = new Set(spec.values.flatMap(({ key, name }) => (found.has(key) ? name : [])));
  add(spec.rules, "reads a value from the file", (rule) => rule.values.some((name) => values.has(name)));
  add(
    [...spec.waivers, ...spec.preserves, ...spec.pipelines, ...spec.requirementSources],
    "covers the file",
    coversFiles,
  );
  add(spec.evidence, "runs the file as a test", ({ tests }) => anyMatches(tests, files));

  add(
    spec.components,
    "limits what the file may import from it",
    ({ exposes }) => editsSource && exposes !== undefined,
  );
  add(spec.contracts, "is about code that imports the file", ({ file }) => reaching.has(file));
  add(spec.workflows, "is carried out by code that imports the file", ({ actions }) =>
    actions.some(({ by }) => by && reaching.has(by.file)),
  );
  // A policy follows the helpers that its files import, and passes its obligation on to their callers, wherever they are.
  add(spec.policies, "covers code that imports the file", (policy) => anyMatches(policy.files, reaching));
  add(spec.policies, "covers code that the file may call", () => editsSource);
  const isProved = [spec.contracts, spec.policies, spec.workflows].flat().some(({ key }) => found.has(key));
  add(spec.assumes, "is taken on trust by the proofs about the file", () => isProved);
  add(spec.components, "imports the file", (component) => anyMatches(component.files, direct));
  add(
    spec.components,
    "reaches the file",
    ({ acyclic, neverReaches, compiled, files: globs }) =>
      (acyclic || compiled || neverReaches.length > 0) && anyMatches(globs, reaching),
  );
  add(
    spec.components,
    "limits what may be imported from it",
    ({ exposes }) => direct.length > 0 && exposes !== undefined,
  );
  add(spec.preserves, "covers code that imports the file", (preserve) => anyMatches(preserve.files, reaching));
  add(spec.evidence, "runs when the file changes", ({ inputs }) => inputs === undefined || anyMatches(inputs, files));
  const tested = spec.evidence.some(({ key }) => found.has(key));
  add(spec.pipelines, "may call the file", () => files.some((file) => /\.ya?ml$/.test(file)));

  // An edit to the spec can change anything in it.
  const isSpec = (file: string): boolean => Object.hasOwn(spec.sources, file) || /^spec\/.*\.proviso$/.test(file);
  const editsSpec = files.some(isSpec) || spec.requirementSources.some(coversFiles);
  add(declarationsOf(spec), "is written in the file", ({ at }) => edited.has(at.file));
  add(spec.owners, "approves a loosening of the spec", () => editsSpec);
  add(spec.rules, "applies to every change", ({ facts }) => facts.some((fact) => fact !== "requirements"));
  add(spec.features, "rests on tests that run when the file changes", ({ status }) => tested && status === "delivered");
  add(declarationsOf(spec), "may depend on the spec's other declarations", () => editsSpec);
  return [...found.values()];
}

/** The types, defines, values and requirements that a declaration refers to, directly or not. */
export function supportOf(spec: Spec): (declaration: Declared) => Declared[] {
  const byKey = new Map(declarationsOf(spec).map((declaration) => [declaration.key, declaration]));
  const requirements = new Map(spec.requirements.map((requirement) => [requirement.name, requirement]));
  return (declaration) => {
    const found = new Set([declaration]);
    for (const each of found) {
      const {
        satisfies = [],
        delivers = [],
        refines = [],
      } = each as { satisfies?: string[]; delivers?: string[]; refines?: string[] };
      const linked = [...satisfies, ...delivers, ...refines].map((name) => requirements.get(name));
      for (const next of [...each.refers.map((key) => byKey.get(key)), ...linked]) if (next) found.add(next);
    }
    return [...found].slice(1);
  };
}
