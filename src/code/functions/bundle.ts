// The source that a replay runs: the function's own text, not its IR, so that a fault in lowering cannot refute it.

import type { Bundle, BundledUnit, Link } from "../../ir/bundle.js";
import type { Assumption } from "../../ir/calls.js";
import { coverageOfDecorator, decoratorsIn } from "../../ir/decorators.js";
import type { Decorator, Expr, Program } from "../../ir/syntax.js";
import { rewrite, targetsOf, walk } from "../../ir/walk.js";
import { fieldsMarked } from "./constant-fields.js";
import { isLegacy } from "./decorators.js";
import { type Decorators, erased } from "./erasure.js";
import type { Linked } from "./link.js";
import { codeOf, fileOf, idOf, type Module, nameOf, type Unit } from "./module.js";
import { type Meaning, type Modules, NEVER, skippedExport } from "./modules.js";
import { keyOf, literal, member } from "./nodes.js";
import { BUILT_IN } from "./search/patch-signs.js";
import { loadedImports } from "./state/load-order.js";
import { acts, exportedIds, stateSetters } from "./state/setters.js";

interface Mentions {
  ids: Set<string>;
  globals: Set<string>;
  links: Record<string, Link>;
}

/**
 * The decorators that `assumptions` call harmless are left out. One that is `probed` is for a comparison: it has no
 * decorators at all, and tells which code a run has reached.
 */
export function bundleOf(linked: Linked, assumptions: readonly Assumption[] = [], probed = false): Bundle {
  const { program, entry, modules, patchedAt, stops } = linked;
  const mayChange = Object.entries(program.bindings).filter(([, { stability }]) => stability !== "fixed");
  // A comparison's stand-ins keep no state that other modules could set up.
  const stateful = mayChange.filter(([, each]) => !probed || each.stability === "variable" || !isForeign(each.value));
  const changing = stateful.map(([id]) => id);
  const { loaded, unknown } = stateSetters(linked, changing);
  const idle = idleDecorators(program, assumptions);
  const slicer = new Slicer(modules, stops, probed);
  const affected = new Map<Unit, string[]>();
  slicer.include([entry.id]);
  // Statements such as `register("a", 1)` fill the tables that the function reads.
  for (const module of changing.length > 0 || patchedAt ? loaded : [])
    for (const unit of module.units) {
      const patches = patchedAt?.file === module.file && unit.effects.length > 0;
      let affects: string[] = [];
      if (patches) affects = [entry.id];
      else if (acts(module, unit)) affects = slicer.reaches(module, unit, changing);
      affected.set(unit, affects);
      if (affects.length > 0) slicer.includeUnit(module, unit);
    }
  const bundle: Bundle = {
    units: [],
    scopes: {},
    globals: [],
    entry: { id: entry.id, path: entry.path },
    method: program.method,
    unknown,
    isWritten: stateful.some(([, { changedAt, stability }]) => changedAt || stability === "variable"),
    probes: probed ? [] : undefined,
    stateful: mayChange.length > 0 || patchedAt !== undefined,
  };
  for (const module of slicer.loadOrder(fileOf(entry.id))) {
    const chosen = module.units.filter((unit) => slicer.included.has(unit));
    const units = [...chosen.filter((unit) => unit.hoisted), ...chosen.filter((unit) => !unit.hoisted)];
    const mentions = units.map((unit) => slicer.mentionsOf(module, unit));
    bundle.scopes[module.file] = mentions.reduce((all, { links }) => mergeLinks(all, links), Object.create(null));
    bundle.globals.push(...mentions.flatMap(({ globals }) => [...globals]));
    const onData = program.method?.static === false && program.method.name !== "constructor";
    const decorators = decoratorsFor(modules, module, units, idle);
    if (probed) decorators.kept.fill(false);
    const bodies = erased(
      module,
      units,
      onData ? fieldsMarked(program, "isConstant") : undefined,
      decorators,
      bundle.probes,
    );
    bundle.units.push(...units.map((unit, i) => bundled(module, unit, bodies[i] ?? "", affected.get(unit) ?? [])));
  }
  return bundle;
}

/** Whether linked code gives what a package, the host or code that is not followed has made, or else a constant. */
function isForeign(value: Expr): boolean {
  if (value.kind === "logical") return isForeign(value.left) && isForeign(value.right);
  if (value.kind === "conditional") return isForeign(value.consequent) && isForeign(value.alternate);
  const root = rootOf(value);
  return /^(outside|literal|template)$/.test(root.kind) || (root.kind === "global" && !BUILT_IN.test(root.name));
}

/** In `new Server().use(a).listen` it is `Server`. */
function rootOf(expr: Expr): Expr {
  if (expr.kind === "call" || expr.kind === "new") return rootOf(expr.callee);
  if (expr.kind === "chain") return rootOf(expr.expr);
  return expr.kind === "member" ? rootOf(expr.object) : expr;
}

const placeOf = ({ expr: { at } }: Decorator): string => `${at.file}:${at.start}`;

/** The places of the decorators that change nothing which the function uses. */
function idleDecorators({ bindings }: Program, assumptions: readonly Assumption[]): Set<string> {
  const idle = new Set<string>();
  walk(bindings, (expr) => {
    for (const decorator of expr.kind === "class" ? decoratorsIn(expr) : [])
      if (decorator.unused || coverageOfDecorator(decorator.expr, bindings, assumptions).missing.length === 0)
        idle.add(placeOf(decorator));
  });
  return idle;
}

function decoratorsFor(modules: Modules, module: Module, units: Unit[], idle: Set<string>): Decorators {
  let legacy = false;
  const kept = units.flatMap((unit) => {
    const found: Decorator[] = [];
    walk(unit.source.includes("@") ? codeOf(module, unit) : [], (expr) => {
      if (expr.kind !== "class" || decoratorsIn(expr).length === 0) return;
      found.push(...decoratorsIn(expr));
      legacy ||= isLegacy(modules, expr);
    });
    return found.sort((a, b) => a.expr.at.start - b.expr.at.start).map((each) => !idle.has(placeOf(each)));
  });
  return { legacy, kept };
}

/** It keeps to the files that linking has read: what lies beyond them is as absent as a package. */
class Slicer {
  readonly included = new Set<Unit>();
  readonly #mentions = new Map<Unit, Mentions>();

  constructor(
    readonly modules: Modules,
    readonly stops: ReadonlySet<string> | undefined,
    /** Stand-ins play all code that is not linked, even if it is tracked. */
    readonly isComparing: boolean,
  ) {}

  include(ids: Iterable<string>): void {
    for (const [, unit] of this.#closure(ids)) this.included.add(unit);
  }

  includeUnit(module: Module, unit: Unit): void {
    this.included.add(unit);
    this.include(this.mentionsOf(module, unit).ids);
  }

  /** Those of `ids` that a statement can reach. */
  reaches(module: Module, unit: Unit, ids: string[]): string[] {
    const direct = this.isComparing ? this.#namedOnLoading(module, unit) : this.mentionsOf(module, unit).ids;
    const reached = new Set(
      this.#closure(direct).flatMap(([{ file }, { names }]) => names.map((name) => idOf(file, name))),
    );
    return ids.filter((id) => reached.has(id));
  }

  /** A stand-in calls no handler that it is given as modules load, so what only those name is left out. */
  #namedOnLoading(module: Module, unit: Unit): Set<string> {
    const { modules } = this;
    const isStandIn = (callee: Expr): boolean => {
      const meaning = modules.meaningOf(rootOf(callee), NEVER);
      if (meaning?.kind !== "binding") return meaning?.kind === "outside";
      return this.stops?.has(meaning.id) || isForeign(modules.linked(modules.definition(meaning.id).value, NEVER));
    };
    const withoutFunctions = (call: Expr): Expr =>
      rewrite(call, (expr) => (expr.kind === "function" ? literal(null, expr.at) : undefined));
    const code = rewrite(codeOf(module, unit), (expr) =>
      expr.kind === "call" && isStandIn(expr.callee) ? withoutFunctions(expr) : undefined,
    );
    // The `main()` of a script sets nothing up for other modules, and would go on during the run.
    const isAsync = (id: string): boolean => {
      const { value } = modules.definition(id);
      return value.kind === "function" && value.fn.async === true;
    };
    return new Set([...this.#mentionsIn(code).ids].filter((id) => !isAsync(id)));
  }

  /** Each module after those that it needs, as `import` would have it. */
  loadOrder(first: string): Module[] {
    const order: Module[] = [];
    const seen = new Set<string>();
    const visit = (file: string): void => {
      if (seen.has(file)) return;
      seen.add(file);
      const module = this.modules.get(file);
      for (const source of loadedImports(module)) {
        const imported = this.modules.fileFor(file, source);
        if (imported !== undefined && this.modules.read.has(imported)) visit(imported);
      }
      const units = module.units.filter((unit) => this.included.has(unit));
      for (const unit of units) for (const id of this.mentionsOf(module, unit).ids) visit(fileOf(id));
      if (units.length > 0) order.push(module);
    };
    for (const file of [first, ...this.modules.read.keys()]) visit(file);
    return order;
  }

  mentionsOf(module: Module, unit: Unit): Mentions {
    const found = this.#mentions.get(unit) ?? this.#mentionsIn(codeOf(module, unit));
    this.#mentions.set(unit, found);
    return found;
  }

  #mentionsIn(code: unknown): Mentions {
    const found: Mentions = { ids: new Set(), globals: new Set(), links: Object.create(null) };
    for (const name of propertiesOfGlobal(code)) found.globals.add(name);
    walk(code, (expr) => {
      if (expr.kind === "global") found.globals.add(expr.name);
      if (!this.modules.meaningOf(expr, NEVER)) return true;
      const picked = expr.kind === "binding" ? (expr.picked ?? []) : [];
      for (const name of [expr, ...picked.map((key) => member(expr, key))]) {
        const meaning = this.modules.meaningOf(name, NEVER);
        const isStop = meaning?.kind === "binding" && this.stops?.has(meaning.id);
        if (meaning?.kind === "binding" && !isStop) found.ids.add(meaning.id);
        if (meaning?.kind === "namespace" && picked.length === 0)
          for (const id of exportedIds(this.modules, meaning.file)) found.ids.add(id);
        if (meaning)
          mergeLinks(found.links, linksFor(name, isStop ? standInLink(meaning) : linkOf(meaning, this.isComparing)));
      }
      return false;
    });
    return found;
  }

  #closure(ids: Iterable<string>): [Module, Unit][] {
    const reached = new Set(ids);
    const units: [Module, Unit][] = [];
    for (const id of reached) {
      const module = this.modules.get(fileOf(id));
      const name = nameOf(id);
      for (const unit of module.units.filter(({ names }) => names.includes(name))) {
        units.push([module, unit]);
        for (const next of this.mentionsOf(module, unit).ids) reached.add(next);
      }
    }
    return units;
  }
}

/** A comparison's stand-ins play the unchanged code at which linking has stopped. */
function standInLink({ id, path }: Meaning & { kind: "binding" }): Link {
  const { what, origin } = skippedExport(fileOf(id), nameOf(id), "unread");
  return { outside: what, module: origin?.module, path: [...(origin?.path ?? []), ...path] };
}

function linkOf(meaning: Meaning, isComparing: boolean): Link {
  if (meaning.kind === "binding") return { id: meaning.id, path: meaning.path };
  if (meaning.kind === "namespace") return { members: {} };
  // No stand-in of a counterexample can answer for tracked code.
  return {
    outside: meaning.what,
    ...((isComparing || !meaning.skipped) && meaning.origin),
    assertion: meaning.assertion,
  };
}

/** The scope in which `name`, or `namespace.name`, gives this link. */
function linksFor(expr: Expr, link: Link): Record<string, Link> {
  if (expr.kind === "member") return linksFor(expr.object, { members: { [keyOf(expr.key) as string]: link } });
  return expr.kind === "binding" ? { [nameOf(expr.id)]: link } : {};
}

function mergeLinks(into: Record<string, Link>, links: Record<string, Link>): Record<string, Link> {
  for (const [name, link] of Object.entries(links)) {
    const earlier = Object.hasOwn(into, name) ? into[name] : undefined;
    const both = earlier && "members" in earlier && "members" in link;
    into[name] = both ? { members: mergeLinks({ ...earlier.members }, link.members) } : link;
  }
  return into;
}

function bundled({ file, strict }: Module, { names }: Unit, body: string, affects: string[]): BundledUnit {
  const accessors = names.map((name) => `get ${name}() { return ${name}; }, set ${name}($value) { ${name} = $value; }`);
  const code = `${strict ? '"use strict";' : ""} $define({ ${accessors.join(", ")} });\n${body}`;
  return { file, code, defines: names.map((name) => idOf(file, name)), affects };
}

/** What some code expects another module to have put on `globalThis`. It provides for `globalThis.db ?? connect()` itself. */
function propertiesOfGlobal(code: unknown): string[] {
  const nameIn = (expr: Expr): string[] => {
    const isGlobal = expr.kind === "member" && expr.object.kind === "global" && expr.object.name === "globalThis";
    return isGlobal && expr.key.kind === "literal" ? [String(expr.key.value)] : [];
  };
  const read: string[] = [];
  const provided: string[] = [];
  walk(code, (expr) => {
    read.push(...nameIn(expr));
    if (expr.kind === "logical") provided.push(...nameIn(expr.left));
    if (expr.kind === "assign") provided.push(...targetsOf(expr.target).flatMap(nameIn));
  });
  return read.filter((name) => !provided.includes(name));
}
