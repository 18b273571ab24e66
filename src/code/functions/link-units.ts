// Links the units of code that a policy has to look at.
//
// Unlike `link`, it can start anywhere in a file, and follows other code only to a given depth. A function beyond that
// depth becomes an outside value. A method beyond it stays in its class, but with no body. A "guard" here is a call
// that the policy's `after` demands.

import { isBeginning, matchesEnd, matchesWhole } from "../../ir/call-pattern.js";
import type { CallPattern, CallRule } from "../../ir/calls.js";
import type { Binding, Class, ClassMember, Expr, Fn, Program, Start, Statement } from "../../ir/syntax.js";
import { namesOf, rewrite, walk } from "../../ir/walk.js";
import { writtenNamesIn } from "../../ir/written-names.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Unit } from "../facts/call-graph.js";
import { exportsMatching, nameExports } from "./export-names.js";
import { marked, type Unlinked } from "./link.js";
import { fileOf, idOf, nameOf } from "./module.js";
import { expressionOf, Modules, NO_READING, skippedExport } from "./modules.js";
import { functionOf, keyOf, local, run, target, unsupported } from "./nodes.js";
import { type Anchor, someIn } from "./relevance.js";
import type { Ask } from "./search/questions.js";
import { sliced } from "./slice.js";
import { assignmentOf } from "./state/outline.js";
import { ModuleState } from "./state/stability.js";
import { overridingSubclasses } from "./subclasses.js";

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

export class UnitLinker {
  readonly #modules: Modules;
  readonly #ask: Ask;
  readonly #rule: CallRule;
  readonly #patterns: CallPattern[];
  readonly #leading = new Map<object, boolean>();

  constructor(snapshot: Snapshot, ask: Ask, rule: CallRule, assumed: CallPattern[]) {
    this.#ask = ask;
    this.#modules = new Modules(snapshot, () => this.#ask({ kind: "schemas" }));
    this.#rule = rule;
    this.#patterns = [rule.pattern, ...rule.after.map(({ pattern }) => pattern), ...assumed];
  }

  /**
   * Follows functions `depth` names deep. If `depth` is above 0, it also follows those that lead to a guard. ¶ Whether
   * a top-level object ever changes is worked out only for the names in `state`, since that reads other files. With
   * `anchors`, the units are cut down to the statements that bear on those places.
   */
  link(units: Unit[], depth: number, state: ReadonlySet<string>, anchors?: Anchor[]): LinkedUnits | Unlinked {
    const modules = this.#modules;
    const values = new Map<string, Expr>();
    const members = new Set<ClassMember>();
    const starts: Start[] = [];
    const queue: { code: unknown; distance: number }[] = [];
    const leftOut = new Map<object, number>();
    const omitted: Statement[] = [];
    const readBelow = new Set<string>();
    const slice = <Code extends object>(code: Code, unit: Unit): Code => {
      const own = anchors?.filter(
        ({ file, start, end }) => file === unit.file && unit.start <= start && end <= unit.end,
      );
      if (!own) return code;
      return sliced(code, {
        rule: this.#rule,
        anchors: own,
        readBelow,
        isTopLevel: unit.kind === "statement",
        hasCaller: unit !== units[0] || unit.kind === "statement",
        // Following a name reads another file, which the first attempt avoids.
        leadsToGuard: (part) => this.#leadsToGuard(part, depth > 0 ? MAX_LINK_DEPTH : 0),
        onOmitted: (statement) => omitted.push(statement),
      });
    };
    // What a caller has to follow depends on what its callee reads.
    for (const unit of units.toReversed()) {
      const { problem } = modules.get(unit.file);
      if (problem) return { status: "unreadable", reason: `\`${unit.file}\` ${problem.reason}`, at: problem.at };
      const found = startOf(modules, unit);
      if (!found)
        return { status: "unreadable", reason: `\`${unit.name}\` is written in a way that the prover cannot enter` };
      const { start } = found;
      const member = found.member && slice(found.member, unit);
      // Two steps may be methods of one class.
      const whole = values.get(start.entry) ?? found.value;
      const value = member ? withMember(whole as Class, found.member as ClassMember, member) : slice(whole, unit);
      starts.unshift(start);
      values.set(start.entry, value);
      if (member) members.add(member);
      queue.push({ code: member ? codeOfMember(member) : value, distance: 0 });
      if (member) queue.push({ code: frameOf(value as Class), distance: 1 });
    }

    const ownMembers = new Set(members);
    const isFollowed = (code: object, distance: number): boolean => {
      const follows = distance <= depth || (depth > 0 && this.#leadsToGuard(code, MAX_LINK_DEPTH - distance));
      if (!follows) leftOut.set(code, distance);
      return follows;
    };
    const nameDistances = new Map<string, number>();
    for (let next = 0; next < queue.length; next++) {
      const { code, distance } = queue[next] as (typeof queue)[number];
      walk(code, (expr) => {
        if (expr.kind === "literal" && typeof expr.value === "string" && !nameDistances.has(expr.value))
          nameDistances.set(expr.value, distance + 1);
      });
      for (const id of distance < MAX_LINK_DEPTH ? this.#namedIn(code) : []) {
        if (values.has(id) || values.size >= MAX_DEFINITIONS) continue;
        const { value } = modules.definition(id);
        const isCode = value.kind === "function" || value.kind === "class";
        // The functions that make a file's own constants, such as its database client, come with them.
        const isSetUp = distance > 0 && fileOf(id) === (code as Expr).at?.file && (code as Expr).kind !== "function";
        // What a guard does inside seldom matters, so only the last attempt follows it.
        const isSkippedGuard = isCode && depth < MAX_LINK_DEPTH && this.#isGuard(id);
        if (isSkippedGuard) leftOut.set(value, MAX_LINK_DEPTH + 1);
        const isNeeded = !isCode || isSetUp || (!isSkippedGuard && isFollowed(value, distance + 1));
        if (!isNeeded && !this.#isGuard(id)) continue;
        values.set(id, !isNeeded && value.kind === "function" ? { ...value, fn: withoutBody(value.fn) } : value);
        if (isNeeded) queue.push({ code: value.kind === "class" ? frameOf(value) : value, distance: distance + 1 });
      }
      for (const value of values.values())
        for (const member of value.kind === "class" ? value.members : []) {
          const distanceOfName = nameDistances.get(keyOf(member.key) ?? "");
          if (
            members.has(member) ||
            !functionOf(member) ||
            distanceOfName === undefined ||
            distanceOfName > MAX_LINK_DEPTH
          )
            continue;
          if (!isFollowed(member, distanceOfName)) continue;
          members.add(member);
          queue.push({ code: codeOfMember(member), distance: distanceOfName });
        }
    }
    const bindings = this.#bindingsOf(values, members, state);
    // A method that a subclass may have replaced is not followed.
    const linked = new Map(Object.entries(bindings).map(([id, { value }]) => [id, value]));
    const isOverridden = ({ entry, method }: Start): boolean =>
      !!method && overridingSubclasses(modules.apart(), this.#ask, linked, entry, method).length > 0;
    if (members.size > ownMembers.size && starts.some(isOverridden))
      Object.assign(bindings, this.#bindingsOf(values, ownMembers, state));
    // The methods that were left out may still write to fields while one of these waits.
    const classes = [...values.keys()]
      .map((id) => modules.definition(id)?.value)
      .filter((each) => each?.kind === "class");
    return {
      status: "linked",
      program: { entry: starts[0]?.entry ?? "", bindings, writtenFields: writtenNamesIn(classes) },
      starts,
      isComplete: depth > 0 && leftOut.size === 0,
      missesGuard: () =>
        (depth === 0 && leftOut.size > 0 && someIn([...values.values()], (expr) => this.#handsOnGuard(expr))) ||
        [...leftOut].some(([code, distance]) => this.#leadsToGuard(code, MAX_LINK_DEPTH - distance)) ||
        (depth === 0 && omitted.some((statement) => this.#leadsToGuard(statement, MAX_LINK_DEPTH))),
    };
  }

  #bindingsOf(
    values: Map<string, Expr>,
    members: Set<ClassMember>,
    names: ReadonlySet<string>,
  ): Record<string, Binding> {
    const modules = this.#modules;
    const declared = new Set([...values.keys()].filter((id) => modules.definition(id)));
    const analysed = new Set([...declared].filter((id) => names.has(nameOf(id))));
    const state = analysed.size > 0 ? new ModuleState(modules, this.#ask, analysed, analysed) : undefined;
    const bindings: Record<string, Binding> = {};
    for (const [id, whole] of values) {
      const assignedAt = declared.has(id) ? assignmentOf(modules.get(fileOf(id)), nameOf(id)) : undefined;
      const isCode = whole.kind === "function" || (whole.kind === "class" && !whole.members.some(isStaticData));
      const isFixed = isCode || whole.kind === "literal" || fileOf(id).endsWith(".prisma");
      let trust: Omit<Binding, "value"> = { stability: isFixed ? "fixed" : "contents" };
      if (assignedAt) trust = { stability: "variable", changedAt: assignedAt };
      else if (state && analysed.has(id)) trust = state.trustIn(id);
      const pruned = whole.kind === "class" ? withOnly(whole, members) : whole;
      const code = state && analysed.has(id) && trust.stability === "contents" ? marked(pruned, state) : pruned;
      const value = rewrite(modules.linked(code, NO_READING), (expr) => {
        if (expr.kind !== "binding" || values.has(expr.id)) return undefined;
        return expressionOf(skippedExport(fileOf(expr.id), nameOf(expr.id), "unread"), expr);
      });
      bindings[id] = { value, ...trust, aliases: this.#aliasesOf(id), isNamed: this.#isNamed(id, whole) || undefined };
    }
    nameExports(modules, bindings, this.#patterns);
    return bindings;
  }

  #namedIn(code: unknown): string[] {
    const ids: string[] = [];
    walk(code, (expr) => {
      if (!this.#modules.meaningOf(expr)) return true;
      walk(this.#modules.linked(expr), (inner) => inner.kind !== "binding" || ids.push(inner.id));
      return false;
    });
    return ids;
  }

  #aliasesOf(id: string): string[] {
    const own = nameOf(id);
    const exports = [...this.#modules.get(fileOf(id)).exports];
    return exports.flatMap(([name, held]) => (held === own && ![own, "default", "*"].includes(name) ? name : []));
  }

  /** Whether a pattern with no `in` speaks of a tracked function, or of a member of a tracked object or class. */
  #isNamed(
    id: string,
    value: Expr,
    patterns: CallPattern[] = this.#patterns.slice(0, 1 + this.#rule.after.length),
  ): boolean {
    const parts = value.kind === "class" || value.kind === "object" ? value.members : [];
    const keys = parts.flatMap((part) => ("key" in part ? (keyOf(part.key) ?? []) : []));
    const own = [nameOf(id), ...this.#aliasesOf(id)];
    const members = keys.flatMap((key) => [...own, "this"].map((owner) => [owner, key]));
    const names = [...own.map((name) => [name]), ...members];
    return patterns.some(({ text, module }) => module === undefined && names.some((name) => matchesEnd(text, name)));
  }

  /** Whether it is a call such as `timed(() => check())`, in which a tracked helper decides if the guard has finished. */
  #handsOnGuard(expr: Expr): boolean {
    return expr.kind === "call" && expr.callee.kind === "binding" && this.#leadsToGuard(expr.args, 0);
  }

  #isGuard(id: string): boolean {
    const guards = this.#rule.after.map(({ pattern }) => pattern);
    const isExported = ({ text, module }: CallPattern): boolean => {
      if (module === undefined || this.#modules.snapshot.entry(module)?.kind !== "file") return false;
      if (module === fileOf(id) && (matchesWhole(text, [nameOf(id)]) || isBeginning(text, [nameOf(id)]))) return true;
      const exports = exportsMatching(this.#modules, module, text, []);
      return exports.some(({ meaning }) => meaning.kind === "binding" && meaning.id === id);
    };
    return this.#isNamed(id, this.#modules.definition(id).value, guards) || guards.some(isExported);
  }

  /** Whether some code mentions the last name of a guard, or reaches a function that does within `steps` calls. */
  #leadsToGuard(code: object, steps: number): boolean {
    const lastNames = this.#rule.after.map(({ pattern }) => `**.${pattern.text.replace(/^[^{]*\./, "")}`);
    if (lastNames.length === 0 || steps < 0) return false;
    const known = this.#leading.get(code);
    if (known !== undefined) return known;
    const isLastName = (word: unknown): boolean =>
      typeof word === "string" && lastNames.some((text) => matchesWhole(text, [word]));
    // An import may give a package's function another name.
    const linked = steps > 0 ? this.#modules.linked(code) : [];
    let leads = someIn([code, linked], (expr) => isLastName(wordOf(expr)));
    const next = (id: string): boolean =>
      this.#isGuard(id) || this.#leadsToGuard(this.#modules.definition(id).value, steps - 1);
    leads ||= steps > 0 && this.#namedIn(code).some(next);
    if (leads || steps >= MAX_LINK_DEPTH - 1) this.#leading.set(code, leads);
    return leads;
  }
}

function wordOf(expr: Expr): unknown {
  if (expr.kind === "binding") return nameOf(expr.id);
  if (expr.kind === "outside") return expr.path.at(-1) ?? "default";
  if (expr.kind === "local" || expr.kind === "global") return expr.name;
  return expr.kind === "literal" && expr.value;
}

function withMember(node: Class, former: ClassMember, member: ClassMember): Class {
  return { ...node, members: node.members.map((each) => (each === former ? member : each)) };
}

const isStaticData = (member: ClassMember): boolean => member.static && !functionOf(member);

const codeOfMember = ({ decorators: _, ...member }: ClassMember): object => member;

/** What runs when a class is declared, and when an instance is made. */
function frameOf({ parent, construct, members }: Class): unknown {
  return [parent, construct, members.filter((member) => !functionOf(member)).map(codeOfMember)];
}

/** A function that may do anything with its arguments and its `this`. */
function withoutBody(fn: Fn): Fn {
  const { at, name } = fn;
  const args = local("args", at);
  const what = `\`${name ?? "a function"}\`, which lies too deep to follow,`;
  return { ...fn, params: [], rest: target(args), body: [run(unsupported(what, at, [args, { kind: "this", at }]))] };
}

/**
 * A class in which only the `kept` members have bodies. Decorators are dropped, since a decorated method is checked
 * separately.
 */
function withOnly({ decorators: _, ...node }: Class, kept: ReadonlySet<ClassMember>): Class {
  const members = node.members.map((whole): ClassMember => {
    const member = codeOfMember(whole) as ClassMember;
    const fn = functionOf(member);
    if (!fn || kept.has(whole)) return member;
    if (member.kind !== "field") return { ...member, fn: withoutBody(fn) };
    return { ...member, value: { kind: "function", fn: withoutBody(fn), at: fn.at } };
  });
  return { ...node, members };
}

/** A unit as a function to call. One that no top-level name holds gets a name of its own. */
function startOf(modules: Modules, unit: Unit): { start: Start; value: Expr; member?: ClassMember } | undefined {
  const { file, end } = unit;
  const { definitions, units } = modules.get(file);
  const entry = idOf(file, `${unit.name.replaceAll("#", "")} at ${unit.start}`);
  const isInside = ({ at }: Expr | Statement): boolean => unit.start <= at.start && at.end <= end;
  const defined = [...definitions.values()].map(({ value }) => value);
  const effects = units.flatMap((each) => each.effects);
  if (unit.kind === "statement")
    return { start: { entry }, value: asFunction(unit, defined.filter(isInside), effects.filter(isInside)) };
  for (const [name, { value }] of definitions) {
    const id = idOf(file, name);
    if (value.kind === "function" && value.fn.at.end === end) return { start: { entry: id }, value };
    const member = value.kind === "class" && value.members.find((each) => functionOf(each)?.at.end === end);
    const key = member && member.kind !== "set" ? keyOf(member.key) : undefined;
    if (member && key) return { start: { entry: id, method: { name: key, static: member.static } }, value, member };
  }
  let found: Fn | undefined;
  walk([defined, effects], (expr) => {
    const parts = expr.kind === "class" || expr.kind === "object" ? expr.members : [expr];
    const functions = parts.flatMap((part) => ("fn" in part ? part.fn : []));
    // A curried function ends where its inner one does. The last that starts no later than the unit is the unit's.
    found = functions.find(({ at }) => at.end === end && at.start <= unit.start) ?? found;
  });
  return found && { start: { entry }, value: { kind: "function", fn: found, at: found.at } };
}

/** A top-level statement as a function that gives all that it makes. Of a class, that is an instance. */
function asFunction({ file, start, end, line, column }: Unit, values: Expr[], effects: Statement[]): Expr {
  const at = { file, start, end, line, column };
  const params = new Set<string>();
  const items = values.flatMap((value): Expr[] => {
    if (value.kind !== "class") return [value];
    const names = value.construct?.params.map((param, index) => namesOf(param)[0] ?? `argument${index}`) ?? [];
    for (const name of names) params.add(name);
    const decorators = [value, ...value.members].flatMap((each) => each.decorators ?? []).map(({ expr }) => expr);
    const callee = withOnly(value, new Set(value.members));
    return [...decorators, { kind: "new", callee, args: names.map((name) => local(name, at)), at: value.at }];
  });
  const body: Statement[] = [...effects, { kind: "return", value: { kind: "array", items, at }, at }];
  const patterns = [...params].map((name) => target(local(name, at)));
  return { kind: "function", fn: { params: patterns, body, arrow: true, async: true, at }, at };
}
