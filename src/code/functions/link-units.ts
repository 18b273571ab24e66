// Links the units of code that a policy has to look at.
//
// Unlike `link`, it can start anywhere in a file, and follows other code only to a given depth. If the unit `remove`
// names `load`, and `load` names `parse`, then `load` is at distance 1 and `parse` at distance 2. With a depth of 1,
// `load` is linked and `parse` becomes an outside value. A method beyond the depth stays in its class, but with no body.
//
// A "guard" is a call that the policy's `after` demands. Code that leads to one is followed further than other code.

import type { CallPattern, CallRule } from "../../ir/calls.js";
import type { Binding, Class, ClassMember, Expr, Program, Start, Statement } from "../../ir/syntax.js";
import { rewrite, walk } from "../../ir/walk.js";
import { writtenNamesIn } from "../../ir/written-names.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Unit } from "../facts/call-graph.js";
import { nameExports } from "./export-names.js";
import { aliasesOf, definitionsNamedIn, GuardSearch, isNamedBy } from "./guard-search.js";
import { marked, type Unlinked } from "./link.js";
import { fileOf, nameOf } from "./module.js";
import { expressionOf, Modules, NO_READING, skippedExport } from "./modules.js";
import { functionOf, keyOf } from "./nodes.js";
import { initializationOf, withOnly, withoutBody, withoutDecorators } from "./pruned-code.js";
import { type Anchor, someIn } from "./relevance.js";
import { mayBeReplaced } from "./replaced-methods.js";
import type { Ask } from "./search/questions.js";
import { valuesIn } from "./shadowing.js";
import { sliced } from "./slice.js";
import { assignmentOf } from "./state/outline.js";
import { ModuleState } from "./state/stability.js";
import { overridingSubclasses } from "./subclasses.js";
import { startOf } from "./unit-start.js";

/** No code is followed that lies more names away than this from one of the units. */
export const MAX_LINK_DEPTH = 3;
const MAX_DEFINITIONS = 120;

export interface LinkedUnits {
  status: "linked";
  program: Program;
  starts: Start[];
  /** A greater depth would add nothing. */
  isComplete: boolean;
  /** Whether some code that was left out leads to a guard. Asking reads more files. */
  missesGuard(): boolean;
}

/** Code that is linked, and how many names away from a unit it lies. */
interface Reached {
  code: unknown;
  distance: number;
}

/** What one call of `link` has gathered so far. */
interface Attempt {
  depth: number;
  starts: Start[];
  /** The linked definitions, by id. */
  values: Map<string, Expr>;
  /** The methods that keep their bodies. */
  methods: Set<ClassMember>;
  /** The code to search for further names. It grows while it is searched. */
  queue: Reached[];
  /** The functions, classes and methods that were named but not followed, each with its distance. */
  leftOut: Map<object, number>;
  /** The statements that slicing removed from the units. */
  omitted: Statement[];
  /** The names that matter to the units which have been sliced so far. */
  readBelow: Set<string>;
}

export class UnitLinker {
  readonly #modules: Modules;
  readonly #ask: Ask;
  readonly #rule: CallRule;
  /** The pattern of the policy's call, and those of its guards. */
  readonly #rulePatterns: CallPattern[];
  readonly #assumed: CallPattern[];
  readonly #guards: GuardSearch;

  constructor(snapshot: Snapshot, ask: Ask, rule: CallRule, assumed: CallPattern[]) {
    const guardPatterns = rule.after.map(({ pattern }) => pattern);
    this.#ask = ask;
    this.#modules = new Modules(snapshot, () => this.#ask({ kind: "schemas" }));
    this.#rule = rule;
    this.#rulePatterns = [rule.pattern, ...guardPatterns];
    this.#assumed = assumed;
    this.#guards = new GuardSearch(this.#modules, guardPatterns, MAX_LINK_DEPTH);
  }

  /**
   * Follows functions `depth` names deep. If `depth` is above 0, it also follows those that lead to a guard.
   *
   * Whether a top-level object ever changes is worked out only for the names in `state`, since that reads other files.
   * With `anchors`, the units are cut down to the statements that bear on those places.
   */
  link(units: Unit[], depth: number, state: ReadonlySet<string>, anchors?: Anchor[]): LinkedUnits | Unlinked {
    const attempt: Attempt = {
      depth,
      starts: [],
      values: new Map(),
      methods: new Set(),
      queue: [],
      leftOut: new Map(),
      omitted: [],
      readBelow: new Set(),
    };
    // What a caller has to follow depends on what its callee reads, so callees come first.
    for (const unit of units.toReversed()) {
      const failure = this.#addUnit(attempt, unit, unit === units[0], anchors);
      if (failure) return failure;
    }
    const { starts, values, methods, leftOut } = attempt;
    const unitMethods = new Set(methods);
    this.#followNames(attempt);

    const bindings = this.#bindingsOf(values, methods, unitMethods, state);
    // A method that a subclass may have replaced is not followed.
    if (methods.size > unitMethods.size && this.#mayBeOverridden(starts, bindings))
      Object.assign(bindings, this.#bindingsOf(values, unitMethods, unitMethods, state));
    // The methods that were left out may still write to fields while one of these waits.
    const declared = [...values.keys()].map((id) => this.#modules.definition(id)?.value);
    const writtenFields = writtenNamesIn(declared.filter((value) => value?.kind === "class"));
    return {
      status: "linked",
      program: { entry: starts[0]?.entry ?? "", bindings, writtenFields },
      starts,
      isComplete: depth > 0 && leftOut.size === 0,
      missesGuard: () => this.#missesGuard(attempt),
    };
  }

  /** Adds a unit's own code to the attempt, or returns why it cannot. The first unit has no caller among the units. */
  #addUnit(attempt: Attempt, unit: Unit, isFirst: boolean, anchors: Anchor[] | undefined): Unlinked | undefined {
    const { starts, values, methods, queue } = attempt;
    const { problem } = this.#modules.get(unit.file);
    if (problem) return { status: "unreadable", reason: `\`${unit.file}\` ${problem.reason}`, at: problem.at };
    const found = startOf(this.#modules, unit);
    if (!found)
      return { status: "unreadable", reason: `\`${unit.name}\` is written in a way that the prover cannot enter` };
    const { start, member } = found;
    starts.unshift(start);
    // Two units may be methods of one class.
    const whole = values.get(start.entry) ?? found.value;
    if (member) {
      const method = this.#slice(attempt, member, unit, isFirst, anchors);
      const owner = withMember(whole as Class, member, method);
      values.set(start.entry, owner);
      methods.add(method);
      queue.push({ code: withoutDecorators(method), distance: 0 });
      queue.push({ code: initializationOf(owner), distance: 1 });
    } else {
      const value = this.#slice(attempt, whole, unit, isFirst, anchors);
      values.set(start.entry, value);
      queue.push({ code: value, distance: 0 });
    }
    return undefined;
  }

  #slice<Code extends object>(attempt: Attempt, code: Code, unit: Unit, isFirst: boolean, anchors?: Anchor[]): Code {
    if (!anchors) return code;
    const isInUnit = ({ file, start, end }: Anchor): boolean =>
      file === unit.file && unit.start <= start && end <= unit.end;
    const isTopLevel = unit.kind === "statement";
    // Following a name reads another file, which the first attempt avoids.
    const steps = attempt.depth > 0 ? MAX_LINK_DEPTH : 0;
    return sliced(code, {
      rule: this.#rule,
      anchors: anchors.filter(isInUnit),
      readBelow: attempt.readBelow,
      isTopLevel,
      hasCaller: !isFirst || isTopLevel,
      leadsToGuard: (part) => this.#guards.leadsToGuard(part, steps),
      onOmitted: (statement) => attempt.omitted.push(statement),
    });
  }

  /** Searches outwards from the units, breadth first. A method is reached when linked code spells its name. */
  #followNames(attempt: Attempt): void {
    const nameDistances = new Map<string, number>();
    for (const reached of attempt.queue) {
      const { code, distance } = reached;
      // The `save` of `this.save()` is a string literal.
      walk(code, (expr) => {
        if (expr.kind !== "literal" || typeof expr.value !== "string") return;
        if (!nameDistances.has(expr.value)) nameDistances.set(expr.value, distance + 1);
      });
      if (distance < MAX_LINK_DEPTH)
        for (const id of definitionsNamedIn(this.#modules, code)) this.#addDefinition(attempt, id, reached);
      this.#addMethods(attempt, nameDistances);
    }
  }

  /** Data is always linked. Code is linked if it is followed, and a guard is declared even if it is not. */
  #addDefinition(attempt: Attempt, id: string, user: Reached): void {
    const { depth, values, queue, leftOut } = attempt;
    if (values.has(id) || values.size >= MAX_DEFINITIONS) return;
    const { value } = this.#modules.definition(id);
    const distance = user.distance + 1;
    const isCode = value.kind === "function" || value.kind === "class";
    // The functions that make a file's own constants, such as its database client, come with them.
    const userCode = user.code as Expr;
    const makesConstant = user.distance > 0 && fileOf(id) === userCode.at?.file && userCode.kind !== "function";
    // What a guard does inside seldom matters, so only the last attempt follows it.
    const isSkippedGuard = isCode && depth < MAX_LINK_DEPTH && this.#guards.isGuard(id);
    if (isSkippedGuard) leftOut.set(value, MAX_LINK_DEPTH + 1);
    if (!isCode || makesConstant || (!isSkippedGuard && this.#followsOrLeavesOut(attempt, value, distance))) {
      values.set(id, value);
      queue.push({ code: value.kind === "class" ? initializationOf(value) : value, distance });
    } else if (this.#guards.isGuard(id)) {
      values.set(id, value.kind === "function" ? { ...value, fn: withoutBody(value.fn) } : value);
    }
  }

  /** Adds the methods of the linked classes whose names have been met. */
  #addMethods(attempt: Attempt, nameDistances: ReadonlyMap<string, number>): void {
    const { values, methods, queue } = attempt;
    for (const value of values.values()) {
      if (value.kind !== "class") continue;
      for (const member of value.members) {
        if (methods.has(member) || !functionOf(member)) continue;
        const distance = nameDistances.get(keyOf(member.key) ?? "");
        if (distance === undefined || distance > MAX_LINK_DEPTH) continue;
        if (!this.#followsOrLeavesOut(attempt, member, distance)) continue;
        methods.add(member);
        queue.push({ code: withoutDecorators(member), distance });
      }
    }
  }

  /** Whether to follow some code. If not, it is noted as left out. */
  #followsOrLeavesOut({ depth, leftOut }: Attempt, code: object, distance: number): boolean {
    if (distance <= depth) return true;
    if (depth > 0 && this.#guards.leadsToGuard(code, MAX_LINK_DEPTH - distance)) return true;
    leftOut.set(code, distance);
    return false;
  }

  #mayBeOverridden(starts: Start[], bindings: Record<string, Binding>): boolean {
    const linked = valuesIn(bindings);
    return starts.some(({ entry, method }) => {
      if (!method) return false;
      return overridingSubclasses(this.#modules.apart(), this.#ask, linked, entry, method).length > 0;
    });
  }

  #missesGuard({ depth, values, leftOut, omitted }: Attempt): boolean {
    const guards = this.#guards;
    const mayMissHelper = depth === 0 && leftOut.size > 0;
    if (mayMissHelper && someIn([...values.values()], (expr) => guards.passesGuardToHelper(expr))) return true;
    if ([...leftOut].some(([code, distance]) => guards.leadsToGuard(code, MAX_LINK_DEPTH - distance))) return true;
    // At depth 0, slicing did not look into the functions that a statement calls.
    return depth === 0 && omitted.some((statement) => guards.leadsToGuard(statement, MAX_LINK_DEPTH));
  }

  /** The program's definitions, in which only these `methods` have bodies. */
  #bindingsOf(
    values: Map<string, Expr>,
    methods: Set<ClassMember>,
    unitMethods: Set<ClassMember>,
    stateNames: ReadonlySet<string>,
  ): Record<string, Binding> {
    const modules = this.#modules;
    // The made-up name of a callback or a statement is declared nowhere.
    const declared = new Set([...values.keys()].filter((id) => modules.definition(id)));
    const analysed = new Set([...declared].filter((id) => stateNames.has(nameOf(id))));
    const moduleState = analysed.size > 0 ? new ModuleState(modules, this.#ask, analysed, analysed) : undefined;
    const bindings: Record<string, Binding> = {};
    for (const [id, whole] of values) {
      const state = analysed.has(id) ? moduleState : undefined;
      const assignedAt = declared.has(id) ? assignmentOf(modules.get(fileOf(id)), nameOf(id)) : undefined;
      let trust: Omit<Binding, "value"> = { stability: holdsNoState(id, whole) ? "fixed" : "contents" };
      if (assignedAt) trust = { stability: "variable", changedAt: assignedAt };
      else if (state) trust = state.trustIn(id);
      const isReplaced = (method: ClassMember): boolean =>
        !unitMethods.has(method) &&
        mayBeReplaced(modules, whole as Class, method) &&
        this.#guards.leadsToGuard(method, MAX_LINK_DEPTH);
      const pruned = whole.kind === "class" ? withOnly(whole, methods, isReplaced) : whole;
      const code = state && trust.stability === "contents" ? marked(pruned, state) : pruned;
      bindings[id] = {
        value: withOutsideValues(modules.linked(code, NO_READING), values),
        ...trust,
        aliases: aliasesOf(modules, id),
        isNamed: isNamedBy(this.#rulePatterns, modules, id, whole) || undefined,
      };
    }
    nameExports(modules, bindings, [...this.#rulePatterns, ...this.#assumed]);
    return bindings;
  }
}

/** Replaces each name of a definition that was not linked with an outside value. */
function withOutsideValues(code: Expr, linked: ReadonlyMap<string, Expr>): Expr {
  return rewrite(code, (expr) => {
    if (expr.kind !== "binding" || linked.has(expr.id)) return undefined;
    return expressionOf(skippedExport(fileOf(expr.id), nameOf(expr.id), "unread"), expr);
  });
}

function holdsNoState(id: string, value: Expr): boolean {
  if (value.kind === "function" || value.kind === "literal" || fileOf(id).endsWith(".prisma")) return true;
  return value.kind === "class" && !value.members.some(isStaticData);
}

function withMember(node: Class, former: ClassMember, member: ClassMember): Class {
  return { ...node, members: node.members.map((each) => (each === former ? member : each)) };
}

const isStaticData = (member: ClassMember): boolean => member.static && !functionOf(member);
