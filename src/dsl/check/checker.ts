// Checks each declaration once, on demand, so that a type or `define` may stand anywhere in any file.
import { MAX_CHECK_STEPS } from "../limits.js";
import type { Size } from "../measure.js";
import { Fault, type Problem } from "../problems.js";
import type { DeclarationNode } from "../tree.js";
import type { DeclarationKind } from "../vocabulary.js";
import { checkContract, checkDefine, checkRule, checkType, checkValue } from "./behaviour.js";
import { Body } from "./body.js";
import { checkAssume, checkPolicy } from "./call-declarations.js";
import { cyclesOf, cycleText } from "./cycles.js";
import { keyOf } from "./declaration-key.js";
import {
  checkComponent,
  checkEvidence,
  checkFeature,
  checkOwner,
  checkPipeline,
  checkPreserve,
  checkRequirement,
  checkRequirementSource,
  checkWaiver,
} from "./records.js";
import type { Symbols } from "./symbols.js";
import { type SharedCheckState, Unit } from "./unit.js";
import { checkWorkflow } from "./workflows.js";

const CHECKS: Record<DeclarationKind, (body: Body) => object> = {
  use: () => ({}),
  owner: checkOwner,
  requirement: checkRequirement,
  requirements: checkRequirementSource,
  component: checkComponent,
  waive: checkWaiver,
  type: checkType,
  define: checkDefine,
  contract: checkContract,
  assume: checkAssume,
  policy: checkPolicy,
  value: checkValue,
  rule: checkRule,
  pipeline: checkPipeline,
  feature: checkFeature,
  evidence: checkEvidence,
  preserve: checkPreserve,
  workflow: checkWorkflow,
};

export class Checker implements SharedCheckState {
  readonly symbols: Symbols;
  readonly listening: boolean;
  readonly sizes: Map<object, Size> = new Map();
  depth = 0;
  steps = 0;
  private readonly units = new Map<DeclarationNode, Unit | undefined>();

  /** With `listening`, each unit records where it mentions other names, for the editor. */
  constructor(symbols: Symbols, listening = false) {
    this.symbols = symbols;
    this.listening = listening;
  }

  /** Takes over the results that an edit cannot have changed: those that looked up no name whose declaration differs. */
  reuse(earlier: Checker): void {
    const present = new Set(this.symbols.declarations);
    const isSettled = (node: DeclarationNode): boolean =>
      present.has(node) && earlier.units.get(node)?.problems.length === 0;
    const changed = new Set<string>();
    for (const node of [...earlier.symbols.declarations, ...present]) if (!isSettled(node)) changed.add(node.name.text);
    for (const node of present) {
      const unit = earlier.units.get(node);
      if (isSettled(node) && !unit?.consultedAny(changed)) this.units.set(node, unit);
    }
  }

  resolve(node: DeclarationNode): Unit | undefined {
    if (this.units.has(node)) return this.units.get(node);
    this.units.set(node, undefined);
    const unit = new Unit(node, this);
    const { depth } = this;
    try {
      if (node.kind !== "waive") unit.mention({ at: node.name.at, target: node.name.at, declaration: node });
      if (node.whole && this.steps <= MAX_CHECK_STEPS) declare(unit);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      unit.problems.push(error.problem);
      this.depth = depth;
    }
    this.units.set(node, unit);
    return unit;
  }

  all(): Unit[] {
    return this.symbols.declarations.map((node) => this.resolve(node) as Unit);
  }

  /** What is wrong between declarations. */
  cycles(): Problem[] {
    return [
      ...this.cyclesIn("requirement", "refines"),
      ...this.cyclesIn("evidence", "after"),
      ...this.cyclesIn("feature", "after"),
    ];
  }

  private cyclesIn(kind: DeclarationKind, keyword: string): Problem[] {
    const nodes = this.symbols.named(kind);
    const linksOf = (node: DeclarationNode | undefined) =>
      node?.clauses.flatMap((clause) => (clause.keyword.text === keyword ? clause.words : [])) ?? [];
    const edges = new Map<string, string[]>();
    for (const [name, node] of nodes)
      if (node.clauses.length > 0)
        edges.set(
          name,
          linksOf(node).map(({ text }) => text),
        );
    return cyclesOf(edges).flatMap((cycle) => {
      const link = linksOf(nodes.get(cycle[0] ?? "")).find(({ text }) => text === cycle[1]);
      return link
        ? [{ code: "circular", message: `\`${keyword}\` goes round in a circle: ${cycleText(cycle)}`, at: link.at }]
        : [];
    });
  }
}

function declare(unit: Unit): void {
  const { node } = unit;
  const body = new Body(unit, node);
  const own = CHECKS[node.kind](body);
  unit.declared = {
    key: keyOf(node),
    name: node.name.text,
    title: node.kind === "requirement" ? undefined : node.title?.text,
    because: body.prose("because"),
    sealed: node.sealed || undefined,
    at: node.at,
    refers: [...unit.refers].sort(),
    ...own,
  };
}
