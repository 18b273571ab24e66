// Collects the checked declarations into the `Spec` that the gate reads, and gives each its fingerprint.
import { hashOf } from "../base/text/hash.js";
import type { Unit } from "./check/unit.js";
import { fingerprinter } from "./fingerprint.js";
import { MAX_SPEC_NODES } from "./limits.js";
import { measure } from "./measure.js";
import { Fault } from "./problems.js";
import type { Sources } from "./sources.js";
import { type Declared, emptySpec, type Spec } from "./spec.js";
import type { DeclarationKind } from "./vocabulary.js";

const LISTS: Record<DeclarationKind, Exclude<keyof Spec, "id" | "sources">> = {
  use: "uses",
  owner: "owners",
  requirement: "requirements",
  requirements: "requirementSources",
  component: "components",
  waive: "waivers",
  type: "types",
  define: "defines",
  contract: "contracts",
  assume: "assumes",
  policy: "policies",
  value: "values",
  rule: "rules",
  pipeline: "pipelines",
  feature: "features",
  evidence: "evidence",
  preserve: "preserves",
  workflow: "workflows",
};

/**
 * Call it only if no unit has an error. Throws a `Fault` if the spec is too large once its `define`s are written out.
 */
export function assemble(sources: Sources, units: Unit[]): Spec {
  limitSize(units);
  const spec = emptySpec();
  const texts = [...sources.files.map(({ path, text }) => [path, text] as const), ...sources.markdown];
  spec.id = hashOf(texts);
  spec.sources = Object.fromEntries(texts);
  const fingerprint = fingerprinter();
  const values = new Map(
    units.flatMap(({ node, declared }) => (node.kind === "value" ? [[node.name.text, declared]] : [])),
  );
  for (const unit of units) {
    const { node } = unit;
    const source = sources.used.get(node);
    const declared = { ...(unit.declared as Declared), ...(source && { key: `use:${source}`, name: source, source }) };
    declared.fingerprint = fingerprint(
      declared,
      // A feature's title says what was asked for, as a requirement's text does.
      node.kind === "feature" ? declared.title : definitionOf(unit),
      [...unit.values].sort().map((name) => fingerprint(values.get(name) ?? {})),
    );
    const earlier = source && spec.uses.find((use) => use.source === source);
    if (earlier) earlier.sealed ||= declared.sealed;
    else (spec[LISTS[node.kind]] as Declared[]).push(declared);
  }
  for (const { id, text, refines, scenarios, outcome, aliases, at } of sources.requirements) {
    const meaning = {
      key: `requirement:${id}`,
      name: id,
      text,
      refines,
      ...(scenarios.length > 0 && { scenarios }),
      ...(outcome && { outcome }),
    };
    spec.requirements.push({ ...meaning, aliases, at, refers: [], fingerprint: fingerprint(meaning) });
  }
  return spec;
}

/** What a type or `define` stands for; the spec keeps that only where it is used. */
function definitionOf({ type, term }: Unit): unknown[] {
  return [type, term?.expr, term?.type.kind === "function" && term.type.params];
}

function limitSize(units: Unit[]): void {
  let nodes = 0;
  for (const unit of units) {
    const { at } = unit.node.name;
    nodes += measure(unit.bounded([unit.declared, definitionOf(unit)], at), unit.around.sizes).nodes;
    if (nodes > MAX_SPEC_NODES) {
      const message = `written out in full, the spec is larger than the limit of ${MAX_SPEC_NODES} nodes`;
      throw new Fault({ code: "limit", message, at });
    }
  }
}
