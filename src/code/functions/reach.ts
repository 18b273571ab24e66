// Works out which definitions one function can reach, nearest first and within limits on files and definitions.
//
// What lies past the limits is skipped. A method is followed only once reached code mentions its name, so a small
// method of a large class is cheap.
import { listenersIn } from "../../ir/listeners.js";
import type { Class, ClassMember, Expr, Program } from "../../ir/syntax.js";
import { methodOf, rewrite, targetsOf, walk } from "../../ir/walk.js";
import { markLegacy, membersDefinedBy, withoutReferences } from "./decorators.js";
import { codeOf, fileOf, type Module, nameOf } from "./module.js";
import { expressionOf, type Modules, NO_READING, skippedExport } from "./modules.js";
import { functionOf, keyOf, run, thunk, unsupported } from "./nodes.js";

const MAX_FILES = 60;
/** Finding a name can mean reading the files that only export it again. */
const MAX_FILES_READ = 200;
const MAX_DEFINITIONS = 1000;

/** Methods that the language calls implicitly. */
const CALLED_IMPLICITLY = ["toString", "valueOf", "toJSON", "then", "next", "return", "throw"];

export class Reach {
  /** The definitions that are linked. */
  readonly ids: Set<string> = new Set();
  /** Those of them that code in another file names. */
  readonly imported: Set<string> = new Set();
  /** By variable, what its module assigns to it or to its properties, if calls are watched. */
  readonly assigned: Map<string, Expr[]> = new Map();
  /** By variable, the listeners that its module leaves with it, if calls are watched. */
  readonly listeners: Map<string, Expr[]> = new Map();
  readonly #watchesCalls: boolean;
  readonly #modules: Modules;
  readonly #stops: ReadonlySet<string> | undefined;
  /** The files that hold those definitions. */
  readonly #files = new Set<string>();
  readonly #queue: unknown[] = [];
  /** The words that reached code may use as the name of a member. */
  readonly #names = new Set<string>(CALLED_IMPLICITLY);
  /** The members that are not followed yet, by the name that would bring each in. */
  readonly #waiting = new Map<string, ClassMember[]>();
  readonly #included = new Set<ClassMember>();
  /** The members whose decorators may define one that is used. */
  readonly #definingOthers = new Set<ClassMember>();
  #computesNames = false;

  constructor(
    modules: Modules,
    entry: string,
    method: Program["method"],
    stops?: ReadonlySet<string>,
    watchesCalls = false,
  ) {
    this.#watchesCalls = watchesCalls;
    this.#modules = modules;
    this.#stops = stops;
    if (method) this.#names.add(method.name);
    this.imported.add(entry);
    this.#include(entry, true);
    for (let next = 0; next < this.#queue.length; next++) {
      this.#visit(this.#queue[next]);
      if (next === this.#queue.length - 1) this.#includeMembersDefiningOthers();
    }
  }

  /** Whether reached code may use a member of this name. */
  names(name: string): boolean {
    return this.#computesNames || this.#names.has(name);
  }

  /** A definition's value, or a copy of it, with its names resolved. */
  linked(id: string, value: Expr): Expr {
    const isDeclared = value.kind === "class" && this.#modules.definition(id).value.kind === "class";
    const linked = isDeclared ? this.#linkedClass(id, value) : this.#linkedCode(value);
    markLegacy(this.#modules, linked);
    return linked;
  }

  #linkedClass(id: string, value: Class): Class {
    const { members } = this.#modules.definition(id).value as Class;
    const linkedMembers = value.members.map((member, index) => {
      const linked = this.#linkedCode(member);
      const original = members[index] as ClassMember;
      return this.#included.has(original) ? linked : withoutSkippedCode(linked);
    });
    const linked: Class = { ...this.#linkedCode({ ...value, members: [] }), members: linkedMembers };
    for (const [index, { key, decorators }] of linkedMembers.entries())
      for (const decorator of decorators ?? [])
        if (!this.#isUsed(keyOf(key)) && !this.#definingOthers.has(members[index] as ClassMember))
          decorator.unused = true;
    for (const decorator of linked.decorators ?? [])
      if (decorator.field !== undefined && !this.names(decorator.field)) decorator.unused = true;
    return linked;
  }

  get #mayRead(): boolean {
    return this.#files.size < MAX_FILES && this.#modules.read.size < MAX_FILES_READ;
  }

  #isUsed(name: string | undefined): boolean {
    return name === undefined || this.names(name);
  }

  #linkedCode<T>(code: T): T {
    return rewrite(this.#modules.linked(code, NO_READING), (expr) => {
      if (expr.kind !== "binding" || this.ids.has(expr.id)) return undefined;
      return expressionOf(skippedExport(fileOf(expr.id), nameOf(expr.id), "unread"), expr);
    });
  }

  #include(id: string, isEntry = false): void {
    if (this.ids.has(id) || this.ids.size >= MAX_DEFINITIONS || (!isEntry && this.#stops?.has(id))) return;
    this.ids.add(id);
    this.#files.add(fileOf(id));
    const { value } = this.#modules.definition(id);
    const assigned = this.#watchesCalls ? assignedTo(this.#modules.get(fileOf(id)), id) : [];
    if (assigned.length > 0) this.assigned.set(id, assigned);
    const listeners = this.#watchesCalls ? listenersOn(this.#modules.get(fileOf(id)), id) : [];
    if (listeners.length > 0) this.listeners.set(id, listeners);
    this.#queue.push(assigned, listeners);
    // A class that is not exported is linked whole, since a comparison has to cover all of its code.
    const isExported = [...this.#modules.get(fileOf(id)).exports.values()].includes(nameOf(id));
    if (value.kind !== "class" || !(isEntry || isExported)) {
      const members = value.kind === "class" ? value.members : [];
      this.#queue.push(value.kind === "class" ? { ...value, members: [] } : value);
      for (const member of members) this.#includeMember(member);
      return;
    }
    this.#queue.push([value.parent, value.construct, withoutReferences(value.decorators)]);
    for (const member of value.members) {
      const name = keyOf(member.key);
      // A method such as `onModuleInit` may fill a field with code that makes a watched call.
      const words = name === undefined ? [] : [name, ...(this.#watchesCalls ? fieldsFilledBy(member) : [])];
      if (name === undefined || words.some((word) => this.names(word))) this.#includeMember(member);
      else {
        for (const word of words) this.#waiting.set(word, [...(this.#waiting.get(word) ?? []), member]);
        // A field is set up whether or not anything reads it.
        if (!functionOf(member) && member.kind === "field") this.#queue.push(member.value);
      }
    }
  }

  #includeMember(member: ClassMember): void {
    if (this.#included.has(member)) return;
    this.#included.add(member);
    const code = member.kind === "field" ? member.value : member.fn;
    // A member's own name is no use of it.
    this.#queue.push([
      member.key.kind === "literal" ? undefined : member.key,
      code,
      withoutReferences(member.decorators),
    ]);
  }

  #includeMembersDefiningOthers(): void {
    const modules = this.#modules;
    const members = [...this.ids].flatMap((id) => {
      const { value } = modules.definition(id);
      return value.kind === "class" ? value.members : [];
    });
    for (const member of members) {
      const mayRead = this.#mayRead;
      const defined = member.decorators?.flatMap((each) => membersDefinedBy(modules, each, mayRead)) ?? [];
      if (!defined.some((name) => this.#isUsed(name))) continue;
      this.#definingOthers.add(member);
      this.#includeMember(member);
    }
  }

  #name(name: string): void {
    this.#names.add(name);
    for (const member of this.#waiting.get(name) ?? []) this.#includeMember(member);
    this.#waiting.delete(name);
  }

  #visit(code: unknown): void {
    const modules = this.#modules;
    walk(code, (expr) => {
      if (expr.kind === "literal" && typeof expr.value === "string") this.#name(expr.value);
      if (callsComputedMember(expr)) {
        this.#computesNames = true;
        for (const name of [...this.#waiting.keys()]) this.#name(name);
      }
      const mayRead = this.#mayRead;
      if (!modules.meaningOf(expr, mayRead)) return true;
      walk(modules.linked(expr, mayRead), (inner) => {
        if (inner.kind !== "binding") return;
        if (fileOf(inner.id) !== expr.at.file) this.imported.add(inner.id);
        this.#include(inner.id);
      });
      return false;
    });
  }
}

const isVariable = (module: Module, id: string): boolean => /^var/.test(module.definitions.get(nameOf(id))?.kind ?? "");

function startsAt(id: string, expr: Expr): boolean {
  if (expr.kind === "call") return startsAt(id, expr.callee);
  return expr.kind === "member" ? startsAt(id, expr.object) : expr.kind === "binding" && expr.id === id;
}

function listenersOn(module: Module, id: string): Expr[] {
  if (!isVariable(module, id)) return [];
  const effects = module.units.flatMap((unit) => unit.effects);
  const later = listenersIn(effects).filter(({ holder }) => startsAt(id, holder));
  // A client such as `prisma.$extends({ … })` is made with its hooks.
  const value = module.definitions.get(nameOf(id))?.value;
  const builtIn = value && methodOf(value) === "$extends" ? listenersIn(value) : [];
  return [...later, ...builtIn].map(({ code }) => code);
}

function assignedTo(module: Module, id: string): Expr[] {
  if (!isVariable(module, id)) return [];
  const values: Expr[] = [];
  const code = module.units.filter(({ source }) => source.includes(nameOf(id))).map((unit) => codeOf(module, unit));
  walk(code, (expr) => {
    if (expr.kind === "assign" && targetsOf(expr.target).some((place) => startsAt(id, place))) values.push(expr.value);
  });
  return values;
}

/** The fields of `this` in which a member stores a new instance or a function. */
function fieldsFilledBy(member: ClassMember): string[] {
  const names: string[] = [];
  walk(member, (expr) => {
    if (expr.kind !== "assign" || !/^(new|function)$/.test(expr.value.kind)) return;
    for (const place of targetsOf(expr.target))
      if (place.kind === "member" && place.object.kind === "this") names.push(keyOf(place.key) ?? "");
  });
  return names;
}

function callsComputedMember(expr: Expr): boolean {
  const callee = expr.kind === "call" ? expr.callee : undefined;
  return callee?.kind === "member" && callee.key.kind !== "literal";
}

/**
 * Prepares a member that no reached code names. If it needs code that is not linked, a call of it becomes unsupported.
 */
function withoutSkippedCode(member: ClassMember): ClassMember {
  let isPartial = false;
  const blanked = <T>(code: T): T =>
    rewrite(code, (expr) => {
      if (expr.kind !== "outside" || !expr.skipped) return undefined;
      isPartial = true;
      return unsupported(expr.skipped.what, expr.at);
    });
  const original = functionOf(member);
  let fn = blanked(original);
  if (fn && isPartial) {
    const what = `\`${keyOf(member.key)}\`, which the function does not call by its name,`;
    fn = { ...fn, body: [run(unsupported(what, fn.at, [thunk(fn.body, fn.at)]))] };
  }
  const decorated = member.decorators ? { ...member, decorators: blanked(member.decorators) } : member;
  if (!fn) return decorated;
  return decorated.kind === "field"
    ? { ...decorated, value: { kind: "function", fn, at: fn.at } }
    : { ...decorated, fn };
}
