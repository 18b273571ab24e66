// Evaluates top-level names. Each is evaluated once, when it is first read, as if its module were loading then. One
// that cannot be evaluated, such as a database client, becomes an outside value.

import type { Binding, ClassMember, Expr, Program } from "../../../ir/syntax.js";
import { namedNumber } from "../numbers/arbitrary.js";
import { SAFE } from "../numbers/num.js";
import { assumedConstant } from "../outside/assumed-constants.js";
import { boundaryOf, meetOutside } from "../outside/boundary.js";
import { exposedBefore } from "../outside/exposure.js";
import { unlessCostly } from "../outside/helpers.js";
import { lateCode } from "../outside/late-accesses.js";
import { trackedName } from "../outside/names.js";
import { makesPrismaClient, service } from "../outside/services.js";
import { skipped } from "../outside/skip.js";
import { mentionsIn } from "../outside/syntax.js";
import { alsoNamed } from "../outside/values.js";
import { callStack } from "../state/call-stack.js";
import type { Aside, Gap, Machine } from "../state/machine.js";
import { Scope } from "../state/scope.js";
import type { Cell, State } from "../state/state.js";
import { always, type Name, unite } from "../state/trail.js";
import type { Origin, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { evaluate } from "./expressions.js";
import { rootName } from "./field-names.js";

/** The values of the top-level names that depend on the outside, which a counterexample has to supply. */
export const outsideBindings = (): Map<string, Value> => new Map();

const MAX_LABEL_DEPTH = 3;

/** Names the functions in a tracked value by their path from a module's exports. */
function label(m: Machine, value: Value, name: Name, depth = 0): void {
  for (const { atom } of value) {
    if (atom.kind !== "object" || atom.input) continue;
    atom.trail = { names: unite([atom.trail?.names ?? new Map(), always([name])]), places: new Map() };
    for (const { key, value: held } of depth < MAX_LABEL_DEPTH ? (atom.initial?.props.entries ?? []) : []) {
      const word = v.nameOf(key);
      if (word === "prototype" && atom.declares) label(m, held, name, depth);
      else if (word !== undefined && !/^(constructor|prototype)$/.test(word))
        label(m, held, name.member(word), depth + 1);
    }
  }
}

const nameOf = (id: string): string => id.slice(id.lastIndexOf("#") + 1);

function isOnlyCode(value: Expr): boolean {
  const holdsData = (member: ClassMember): boolean =>
    member.kind === "field" && member.static && !/^(function|literal)$/.test(member.value?.kind ?? "literal");
  return value.kind === "function" || (value.kind === "class" && !value.members.some(holdsData));
}

class Loader {
  readonly scope: Scope = new Scope();
  private readonly m: Machine;
  private readonly program: Program;
  private readonly loaded = new Map<string, (() => Value) | "loading">();
  private readonly variables = new Map<string, Cell>();

  constructor(m: Machine, program: Program) {
    this.m = m;
    this.program = program;
    this.scope.bindings = (id) => (this.isVariable(id) ? m.read(this.variable(id)) : this.initialValue(id));
    this.scope.moduleVariable = (id) => (this.isVariable(id) ? this.variable(id) : undefined);
  }

  private binding(id: string): Binding {
    const { bindings } = this.program;
    return (Object.hasOwn(bindings, id) ? bindings[id] : undefined) ?? this.m.giveUp(`\`${nameOf(id)}\``);
  }

  private isVariable(id: string): boolean {
    return this.binding(id).stability === "variable";
  }

  /** A variable that other code may assign is exposed from the start. */
  private variable(id: string): Cell {
    const known = this.variables.get(id);
    if (known) return known;
    const name = nameOf(id);
    const origin: Origin = { id, name, syntax: this.binding(id).value, loaded: true, volatile: new Set([name]) };
    const initial = this.initialValue(id);
    const cell: Cell = { kind: "cell", serial: 0, name, initial, constant: false, origin };
    this.variables.set(id, cell);
    return cell;
  }

  private initialValue(id: string): Value {
    const { m } = this;
    const binding = this.binding(id);
    if (!this.loaded.has(id)) this.loaded.set(id, "loading").set(id, this.load(id, binding));
    const read = this.loaded.get(id) as (() => Value) | "loading";
    if (read !== "loading") return read();
    const early = m.origin?.syntax === binding.value && m.origin.value;
    return early || m.giveUp(`\`${nameOf(id)}\`, which is read while it is being made,`);
  }

  /** Runs an initialiser on a path of its own, with the clock set to long before the call. */
  private initialise(origin: Origin, value: Expr): Aside {
    const { m } = this;
    const { origin: outer, probes } = m;
    const boundary = boundaryOf(m);
    const { inClause } = boundary;
    const stack = m.own(callStack).stack.splice(0);
    const running = m.own(lateCode).running.splice(0);
    Object.assign(m, { origin, probes: 0 });
    boundary.inClause = false;
    const run = (): Value => {
      if (value.kind === "function") return evaluate(m, value, this.scope);
      const longAgo = { lo: -SAFE, hi: -(2 ** 40), whole: true, nan: false, minus: false };
      const time = v.number(namedNumber(m, `loading ${origin.id.replace(/[#?]/g, "%")}`, [], longAgo));
      for (const counter of [m.clock, boundary.position]) m.write(counter, time);
      return evaluate(m, value, this.scope);
    };
    try {
      return m.aside(m.root, run, true);
    } finally {
      Object.assign(m, { origin: outer, probes });
      boundary.inClause = inClause;
      m.own(callStack).stack.push(...stack);
      m.own(lateCode).running.push(...running);
    }
  }

  /** Gives a function that reads the name's first value. */
  private load(id: string, binding: Binding): () => Value {
    const { m } = this;
    const name = nameOf(id);
    const { serial } = m;
    const origin: Origin = { id, name, syntax: binding.value, loaded: false };
    const roots = [name, ...(binding.aliases ?? [])].map((word) => rootName(m, word));
    const names = [...roots, ...(binding.exportedAs ?? []).map(trackedName)];
    // When two versions are compared, outside values from loading are matched by name. That is right only if the
    // initialiser is unchanged.
    const isChanged = boundaryOf(m).comparing && !boundaryOf(m).unchanged?.has(id);
    const refuse = (): Value => m.gap({ reason: `\`${name}\` is set up in another way, with state or outside calls` });
    if (makesPrismaClient(this.program, binding.value)) return isChanged ? refuse : this.asOutside(id, names, true);

    const { meetings } = boundaryOf(m);
    const initialise = (): Aside => this.initialise(origin, binding.value);
    const made =
      id === this.program.entry ? initialise() : unlessCostly(m, "initialiser", binding.value.at, initialise);
    if (!made) return this.asOutside(id, names, false);
    const { end, gaps } = made;
    if (end) m.publish(end.state, serial, `\`${name}\``, false);
    Object.assign(origin, { loaded: true, value: end?.value });
    const [gap] = gaps;
    if (gap) return this.afterGap(id, names, gap);
    if (!end) return () => m.giveUp(`\`${name}\`, whose initialiser throws,`);

    // The function's own class is changed by definition, which matters only if it keeps something in static fields.
    const isOwnCode = id === this.program.entry && isOnlyCode(binding.value);
    if (isChanged && !isOwnCode && (binding.stability !== "fixed" || boundaryOf(m).meetings > meetings)) return refuse;

    this.noteWhatMayChange(origin, end.state, serial);
    for (const path of binding.exportedAs ?? []) label(m, end.value, trackedName(path));
    for (const word of binding.isNamed ? [name, ...(binding.aliases ?? []), "this"] : [])
      label(m, end.value, rootName(m, word));
    const value = alsoNamed(m, end.value, always(names));
    const isData = value.every(({ atom }) => atom.kind !== "object" || atom.input);
    const isOutsideData = isData && boundaryOf(m).meetings > meetings;
    if (isOutsideData && !v.constantOf(v.only(value)) && binding.stability !== "variable")
      m.own(outsideBindings).set(id, value);
    // The function is called only if its module has loaded without a throw.
    const hasLoaded = end.state.path.term;
    return () => {
      if (isOutsideData) meetOutside(m, `\`${name}\``);
      m.assume(hasLoaded);
      return assumedConstant(m, value);
    };
  }

  /** Reads a name as an outside value, without its initialiser. */
  private asOutside(id: string, names: Name[], isPrismaClient: boolean): () => Value {
    const { m } = this;
    const code = isPrismaClient ? undefined : [this.binding(id).value];
    const value = service(m, id, names, { isPrismaClient, code });
    if (isPrismaClient) m.own(outsideBindings).set(id, value);
    return () => {
      meetOutside(m, `\`${nameOf(id)}\``);
      return assumedConstant(m, value);
    };
  }

  /** Reads a name whose initialiser met a gap: as an outside value if that is allowed, and otherwise not at all. */
  private afterGap(id: string, names: Name[], gap: Gap): () => Value {
    const { m } = this;
    const at = this.binding(id).value.kind === "unsupported" ? undefined : gap.at;
    const read = this.asOutside(id, names, false);
    return () => {
      const here = { ...gap, at: at ?? m.at };
      if (!this.mayStandIn(id)) return m.gap({ ...here, final: id === this.program.entry });
      m.own(skipped).push({ ...here, when: m.path.term });
      return read();
    };
  }

  /** What an initialiser made since `serial` may have changed by now, if other code writes to it or was handed it. */
  private noteWhatMayChange(origin: Origin, { store }: State, serial: number): void {
    const handedOn = [...store.keys()].filter((made) => made.serial > serial && made.exposure && !("role" in made));
    if (this.binding(origin.id).stability !== "fixed" || handedOn.length > 0)
      origin.volatile = mentionsIn(this.program.bindings).assigned;
    for (const made of handedOn)
      made.exposure = "steady" in made && made.steady ? undefined : exposedBefore(`\`${origin.name}\``);
  }

  /** Whether a name that could not be evaluated is taken for an outside value. The function under proof never is. */
  private mayStandIn(id: string): boolean {
    const { m } = this;
    const isRecovering = m.strategy.recover === true || m.met.has("outside");
    const { comparing, unchanged } = boundaryOf(m);
    const isAllowed = comparing ? unchanged?.has(id) === true && this.binding(id).stability === "fixed" : isRecovering;
    return isAllowed && id !== this.program.entry && !m.strategy.concrete;
  }
}

export function moduleScope(m: Machine, program: Program): Scope {
  const boundary = boundaryOf(m);
  boundary.program = program;
  boundary.isObserved ||= Object.values(program.bindings).some(({ stability }) => stability !== "fixed");
  const { scope } = new Loader(m, program);
  // A function that a pattern names has to carry that name, by whichever other name the code reaches it.
  for (const [id, { exportedAs }] of Object.entries(program.bindings))
    if (exportedAs) m.aside(m.root, () => scope.bindings?.(id), true);
  return scope;
}
