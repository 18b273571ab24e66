// Finds the tracked subclasses in which a method may behave differently, because they override a member that it uses.
//
// A contract on the method has to hold for each of them too. Here a contract on `Account.fee` is also checked for `Premium`:
//
//   class Account { rate() { return 2; }  fee(n) { return n * this.rate(); } }
//   class Premium extends Account { rate() { return -1; } }
import { partsOf } from "../../ir/decorators.js";
import { type Span, topOfFile } from "../../ir/span.js";
import type { Class, ClassMember, Expr, Program } from "../../ir/syntax.js";
import { MUTATORS, targetsOf, walk } from "../../ir/walk.js";
import { codeOf, fileOf, idOf, type Module, nameOf } from "./module.js";
import { type Modules, NO_READING } from "./modules.js";
import { keyOf } from "./nodes.js";
import { type Ask, UNCERTAIN } from "./search/questions.js";
import { handsOnThis, lineageOf, usedOnThis } from "./shadowing.js";

const MAX_SUBCLASS_FILES = 200;
/** The kinds of expression from which code can pick a class, such as `{ Account }` or `isTest ? Fake : Account`. */
const CHOICE_KINDS = new Set(["object", "array", "conditional", "logical"]);

export interface Subclass {
  /** Absent if the method cannot be linked for it, as for a class that is made inside a function. */
  id?: string;
  name: string;
  at: Span;
}

/**
 * `values` holds the linked definitions. `modules` must be a fresh one, since every file that it has read is searched.
 */
export function overridingSubclasses(
  modules: Modules,
  ask: Ask,
  values: Map<string, Expr>,
  entry: string,
  method: NonNullable<Program["method"]>,
): Subclass[] {
  const lineage = lineageOf(values, entry);
  const overridable = overridableNames(lineage, method.name);
  if (overridable.size === 0) return [];
  const members = lineage.flatMap((each) => each.members);
  const constants = new Set(
    members.flatMap((each) => (each.kind === "field" && each.isConstant ? keyOf(each.key) : [])),
  );
  const found: Subclass[] = [];
  const parents = new Set([entry]);
  for (const parent of parents) {
    const unreadable = readImporters(modules, ask, parent);
    if (unreadable) return [{ name: unreadable, at: topOfFile(unreadable) }];
    for (const { node, id } of classesExtending(modules, parent)) {
      const own = namesSetBy(node);
      // `this[key] = …` and `merge(this, options)` may write any field.
      const mayFill = own.has(undefined) || handsOnThis(node);
      const overrides = [...overridable].some((name) => own.has(name) || (mayFill && constants.has(name)));
      const replaces = own.has(method.name);
      // Its instances never run the method.
      if (replaces && !mayRunInherited(node, method.name)) continue;
      if (id) parents.add(id);
      // What a mixin overrides shows only once it has been run.
      const isMixed = node.parent?.kind === "call";
      if (overrides || isMixed)
        found.push({ id: replaces ? undefined : id, name: node.name ?? "a class", at: node.at });
    }
  }
  return found;
}

/** Whether a proof relies on what a member is declared as. Any other field is unknown to it anyway. */
function isReliedOn(member: ClassMember): boolean {
  return member.kind !== "field" || member.value?.kind === "function" || !!member.isConstant;
}

/** The members through which a subclass can change what `method` does, other than the method itself. */
function overridableNames(lineage: Class[], method: string): Set<string> {
  const members = lineage.flatMap((each) => each.members);
  const reliedOn = members.filter(isReliedOn);
  const used = usedOnThis(lineage, method);
  const usedCode = reliedOn.filter(({ key }) => used.has(keyOf(key) ?? ""));
  const names = reliedOn.flatMap(({ key }) => keyOf(key) ?? []);
  walk(usedCode, (expr) => {
    const callee = expr.kind === "call" && expr.callee.kind === "member" ? expr.callee : undefined;
    // An abstract method is no member here, so only its call shows it.
    if (callee?.object.kind === "this") names.push(keyOf(callee.key) ?? "");
    // While the method waits, a subclass's own code may write any field.
    const waits = expr.kind === "await" || (callee !== undefined && keyOf(callee.key) === "then");
    if (waits) names.push(...used);
  });
  const overridable = new Set(names.filter((name) => used.has(name) && !name.startsWith("#")));
  // `this.constructor.rate` reads a static member of the subclass.
  if (used.has("constructor"))
    for (const member of members) if (member.static) overridable.add(keyOf(member.key) ?? "");
  overridable.delete(method);
  return overridable;
}

/** Reads the files that may extend a class, through any barrels. Returns one that cannot be read, if there is any. */
function readImporters(modules: Modules, ask: Ask, id: string): string | undefined {
  const names = new Set([nameOf(id)]);
  const files = new Set([fileOf(id)]);
  for (const file of files) {
    const module = modules.get(file);
    if (module.problem || modules.read.size > MAX_SUBCLASS_FILES) return file;
    const exportsIt = (name: string): boolean => {
      const meaning = modules.ultimate(modules.exported(file, name, NO_READING));
      if (meaning?.kind === "namespace") return files.has(meaning.file);
      return meaning?.kind === "binding" && meaning.id === id;
    };
    const exported = [...new Set([...module.exports.keys(), ...names])].filter(exportsIt);
    if (exported.length === 0) continue;
    for (const name of exported) if (name !== "*") names.add(name);
    for (const importer of ask({ kind: "importers", file, names: exported, use: "extends" })) {
      if (importer.startsWith(UNCERTAIN)) return importer.slice(UNCERTAIN.length);
      files.add(importer);
    }
  }
  return undefined;
}

/** A class whose parent is chosen as the code runs has no `id`, since it cannot be linked as a subclass of this one. */
function classesExtending(modules: Modules, parent: string): { node: Class; id?: string }[] {
  /** The parent itself, or a mixin that is applied to it, as in `withAudit(Account)`. */
  const isParent = (expr: Expr): boolean => {
    const meaning = modules.aliased(expr);
    if (meaning?.kind === "binding") return meaning.id === parent;
    return expr.kind === "call" && partsOf(expr).args.some(isParent);
  };
  /** Whether code names the parent, itself or through a table such as `const bases = { Account }`. */
  const mentionsParent = (code: unknown, mayFollow = true): boolean => {
    let found = false;
    walk(code, (expr) => {
      const meaning = modules.aliased(expr);
      const value = meaning?.kind === "binding" && mayFollow ? modules.definition(meaning.id).value : undefined;
      const isTable = value !== undefined && CHOICE_KINDS.has(value.kind);
      found ||= isParent(expr) || (isTable && mentionsParent(value, false));
    });
    return found;
  };
  const found: { node: Class; id?: string }[] = [];
  for (const module of [...modules.read.values()])
    for (const unit of module.units) {
      const mayExtend = unit.source.includes("(") || unit.source.includes("extends");
      if (!mayExtend) continue;
      const code = codeOf(module, unit);
      const extended = new Set<Expr | undefined>();
      walk(code, (node) => {
        // `const Audited = withAudit(Account)` makes a subclass with no `extends` in sight.
        const appliesMixin = node.kind === "call" && !extended.has(node) && partsOf(node).args.some(isParent);
        if (appliesMixin) for (const made of classesMadeBy(modules, node.callee)) found.push({ node: made });
        if (node.kind !== "class" || !node.parent) return;
        extended.add(node.parent);
        if (isParent(node.parent)) found.push({ node, id: idFor(module, node) });
        else if (mentionsParent(node.parent.kind === "local" ? code : node.parent)) found.push({ node });
      });
    }
  return found;
}

/** The classes that a tracked function derives from its arguments, as a mixin does. */
function classesMadeBy(modules: Modules, callee: Expr): Class[] {
  const meaning = modules.meaningOf(callee, true);
  const made: Class[] = [];
  walk(meaning?.kind === "binding" ? modules.definition(meaning.id).value : undefined, (node) => {
    if (node.kind === "class" && node.parent?.kind === "local") made.push(node);
  });
  return made;
}

function idFor({ file, definitions }: Module, node: Class): string | undefined {
  const [name] = [...definitions].find(([, { value }]) => value === node) ?? [];
  return name === undefined ? undefined : idOf(file, name);
}

/** Its members, and the fields of `this` that it writes or writes into. `undefined` stands for a computed name. */
function namesSetBy(node: Class): Set<string | undefined> {
  const names = new Set(node.members.map(({ key }) => keyOf(key)));
  const note = (place: Expr): void => {
    if (place.kind !== "member") return;
    if (place.object.kind === "this") names.add(keyOf(place.key));
    else note(place.object);
  };
  walk(node, (expr) => {
    if (expr.kind === "assign") targetsOf(expr.target).forEach(note);
    if (expr.kind === "update") note(expr.target);
    const callee = expr.kind === "call" ? expr.callee : undefined;
    if (callee?.kind === "member" && MUTATORS.test(keyOf(callee.key) ?? "")) note(callee.object);
  });
  return names;
}

/** Whether a class that replaces a method may still run the inherited one. It may if it only assigns `this.name`. */
function mayRunInherited(node: Class, name: string): boolean {
  let found = !node.members.some(({ key }) => keyOf(key) === name);
  walk(node, (expr) => {
    found ||= expr.kind === "member" && expr.object.kind === "super" && keyOf(expr.key) === name;
  });
  return found;
}
