// Collects the source that a replay runs: the function, and every top-level statement that it needs.
//
// It is the code's own text, and not its IR. So a fault in lowering can never confirm a false counterexample.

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
import { type Meaning, type Modules, NO_READING, skippedExport } from "./modules.js";
import { keyOf, literal, member } from "./nodes.js";
import { BUILT_IN } from "./search/patch-signs.js";
import { loadedImports } from "./state/load-order.js";
import { exportedIds, hasLoadEffects, stateSetters } from "./state/setters.js";

/** What some code refers to. */
interface Mentions {
  ids: Set<string>;
  globals: Set<string>;
  links: Record<string, Link>;
}

/**
 * Decorators that `assumptions` call harmless are left out. With `probed`, the bundle is for comparing two versions: it
 * has no decorators at all, and records which code each run reaches.
 */
export function bundleOf(linked: Linked, assumptions: readonly Assumption[] = [], probed = false): Bundle {
  const { program, entry, modules, patchedAt, stops } = linked;
  const mayChange = Object.entries(program.bindings).filter(([, { stability }]) => stability !== "fixed");
  // In a comparison, values from untracked code are stand-ins. They keep no state for other modules to set up.
  const stateful = mayChange.filter(
    ([, each]) => !probed || each.stability === "variable" || !isUntrackedOrConstant(each.value),
  );
  const changing = stateful.map(([id]) => id);
  const { loaded, unknown } = stateSetters(linked, changing);
  const droppable = droppableDecorators(program, assumptions);
  const slicer = new Slicer(modules, stops, probed);
  const affected = new Map<Unit, string[]>();
  slicer.include([entry.id]);
  // Statements such as `register("a", 1)` fill the tables that the function reads.
  for (const module of changing.length > 0 || patchedAt ? loaded : [])
    for (const unit of module.units) {
      const patches = patchedAt?.file === module.file && unit.effects.length > 0;
      let affects: string[] = [];
      if (patches) affects = [entry.id];
      else if (hasLoadEffects(module, unit)) affects = slicer.reaches(module, unit, changing);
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
    const runsOnPlainData = program.method?.static === false && program.method.name !== "constructor";
    const decorators = decoratorsFor(modules, module, units, droppable);
    if (probed) decorators.kept.fill(false);
    const bodies = erased(
      module,
      units,
      runsOnPlainData ? fieldsMarked(program, "isConstant") : undefined,
      decorators,
      bundle.probes,
    );
    bundle.units.push(...units.map((unit, i) => bundled(module, unit, bodies[i] ?? "", affected.get(unit) ?? [])));
  }
  return bundle;
}

/** Whether a value is a constant, or is made by a package, the host or code that is not followed. */
function isUntrackedOrConstant(value: Expr): boolean {
  if (value.kind === "logical") return isUntrackedOrConstant(value.left) && isUntrackedOrConstant(value.right);
  if (value.kind === "conditional")
    return isUntrackedOrConstant(value.consequent) && isUntrackedOrConstant(value.alternate);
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
function droppableDecorators({ bindings }: Program, assumptions: readonly Assumption[]): Set<string> {
  const droppable = new Set<string>();
  walk(bindings, (expr) => {
    for (const decorator of expr.kind === "class" ? decoratorsIn(expr) : [])
      if (decorator.unused || coverageOfDecorator(decorator.expr, bindings, assumptions).missing.length === 0)
        droppable.add(placeOf(decorator));
  });
  return droppable;
}

function decoratorsFor(modules: Modules, module: Module, units: Unit[], droppable: Set<string>): Decorators {
  let legacy = false;
  const kept = units.flatMap((unit) => {
    const found: Decorator[] = [];
    walk(unit.source.includes("@") ? codeOf(module, unit) : [], (expr) => {
      if (expr.kind !== "class" || decoratorsIn(expr).length === 0) return;
      found.push(...decoratorsIn(expr));
      legacy ||= isLegacy(modules, expr);
    });
    return found.sort((a, b) => a.expr.at.start - b.expr.at.start).map((each) => !droppable.has(placeOf(each)));
  });
  return { legacy, kept };
}

/**
 * Chooses the top-level statements to bundle. It keeps to the files that linking has read, and treats others as
 * packages.
 */
class Slicer {
  readonly included = new Set<Unit>();
  readonly #mentions = new Map<Unit, Mentions>();

  constructor(
    readonly modules: Modules,
    readonly stops: ReadonlySet<string> | undefined,
    /** In a comparison, all code that is not linked gets a stand-in, even if it is tracked. */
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

  /**
   * The definitions that a statement may use as its module loads. A stand-in does not call the handlers that it is
   * given then, so they are left out.
   */
  #namedOnLoading(module: Module, unit: Unit): Set<string> {
    const { modules } = this;
    const isStandIn = (callee: Expr): boolean => {
      const meaning = modules.meaningOf(rootOf(callee), NO_READING);
      if (meaning?.kind !== "binding") return meaning?.kind === "outside";
      return (
        this.stops?.has(meaning.id) ||
        isUntrackedOrConstant(modules.linked(modules.definition(meaning.id).value, NO_READING))
      );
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
      if (!this.modules.meaningOf(expr, NO_READING)) return true;
      const picked = expr.kind === "binding" ? (expr.picked ?? []) : [];
      for (const name of [expr, ...picked.map((key) => member(expr, key))]) {
        const meaning = this.modules.meaningOf(name, NO_READING);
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

/** The link to a stand-in for unchanged code at which linking has stopped. */
function standInLink({ id, path }: Meaning & { kind: "binding" }): Link {
  const { what, origin } = skippedExport(fileOf(id), nameOf(id), "unread");
  return { outside: what, module: origin?.module, path: [...(origin?.path ?? []), ...path] };
}

function linkOf(meaning: Meaning, isComparing: boolean): Link {
  if (meaning.kind === "binding") return { id: meaning.id, path: meaning.path };
  if (meaning.kind === "namespace") return { members: {} };
  // A counterexample may not make up results for tracked code, so such code gets no origin to look a stand-in up by.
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

/**
 * The properties that some code expects another module to have put on `globalThis`. One that has a fallback, as in
 * `globalThis.db ?? connect()`, does not count.
 */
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
