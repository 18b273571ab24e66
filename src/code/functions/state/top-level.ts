// The top-level names as the points-to analysis sees them. Only some statements are analysed: those that make the
// objects under watch, and those that can reach them. Any other name holds an unknown value, as a package's does.
import type { Expr, Fn } from "../../../ir/syntax.js";
import { remembered } from "../../resolve/files.js";
import { fileOf, type Module, nameOf, type Unit } from "../module.js";
import { isUnread, type Meaning, type Modules, NO_READING } from "../modules.js";
import { assignmentOf } from "./outline.js";
import { Heap, NONE, type Place, type Places, union } from "./places.js";

/** How many files the analysis may read beyond those that linking has. */
const MAX_FURTHER_FILES = 150;

export class TopLevel {
  readonly modules: Modules;
  readonly heap: Heap = new Heap();
  /** The statements under analysis. */
  readonly analysed: Map<Unit, Module> = new Map();
  /** The names whose values are worked out in full, and whose objects are watched. */
  readonly followed: Set<string> = new Set();
  /** The objects from which a watched one can be reached. */
  carriers: ReadonlySet<Place> = NONE;
  /** A function that is watched like a table, to find out whether anything calls it. */
  traced: string | undefined;
  readonly #followedUnits = new Set<object>();
  readonly #values = new Map<string, Set<Place>>();
  readonly #filledNamespaces = new Set<string>();
  readonly #maxFiles: number;

  constructor(modules: Modules, maxFurtherFiles: number = MAX_FURTHER_FILES) {
    this.modules = modules;
    this.#maxFiles = modules.read.size + maxFurtherFiles;
  }

  mayRead(files: number): boolean {
    return this.modules.read.size + files <= this.#maxFiles;
  }

  startPass(): void {
    this.#filledNamespaces.clear();
  }

  analyse(module: Module, unit: Unit): void {
    this.heap.grown ||= !this.analysed.has(unit);
    this.analysed.set(unit, module);
  }

  follow(id: string): void {
    if (this.followed.has(id)) return;
    this.followed.add(id);
    this.heap.grown = true;
    const module = this.modules.get(fileOf(id));
    for (const unit of module.units.filter(({ names }) => names.includes(nameOf(id)))) {
      this.analyse(module, unit);
      this.#followedUnits.add(unit);
    }
  }

  valueOf(id: string): Set<Place> {
    return remembered(this.#values, id, () => new Set());
  }

  isExported({ exports }: Module, name: string): boolean {
    return [...exports.values()].includes(name);
  }

  isName(expr: Expr): boolean {
    return this.modules.meaningOf(expr, NO_READING) !== undefined;
  }

  isFunction(expr: Expr): boolean {
    return this.#functionOf(this.modules.meaningOf(expr, NO_READING)) !== undefined;
  }

  /** What an expression holds, if it is a top-level name. `loading` is the statement that reads it as it runs. */
  read(expr: Expr, loading: object | undefined): Places | undefined {
    const isNeeded = loading !== undefined && this.#followedUnits.has(loading);
    const meaning = this.modules.meaningOf(expr, isNeeded && this.mayRead(1));
    if (isNeeded && meaning?.kind === "binding") this.follow(meaning.id);
    return meaning && this.placesOf(meaning);
  }

  /**
   * The top-level function that a call is followed into, apart from its other calls: if the call helps to make a watched
   * object, or is given one. A method that is given one has its object followed instead.
   */
  functionToCopy(callee: Expr, args: Places[], loading: object | undefined): Fn | undefined {
    const isGiven = args.some((places) => [...places].some((place) => this.carriers.has(place)));
    if (!isGiven && !(loading !== undefined && this.#followedUnits.has(loading))) return undefined;
    for (let part = callee; ; part = part.object) {
      const meaning = this.modules.meaningOf(part, this.mayRead(1));
      const fn = part === callee ? this.#functionOf(meaning) : undefined;
      if (!fn && meaning?.kind === "binding") this.follow(meaning.id);
      if (meaning || part.kind !== "member") return fn;
    }
  }

  placesOf(meaning: Meaning | undefined): Places {
    const { heap } = this;
    // Until the sets are settled, code that is not analysed may still come to be.
    const unanalysed = heap.isComplete ? heap.unknown : NONE;
    if (meaning?.kind === "namespace") return union([this.namespace(meaning.file)], unanalysed);
    if (meaning?.kind !== "binding") return isUnread(meaning) ? unanalysed : heap.unknown;
    const { id, path } = meaning;
    const held = this.valueOf(id);
    let whole: Places = held;
    if (assignmentOf(this.modules.get(fileOf(id)), nameOf(id))) whole = union(held, heap.unknown);
    else if (!this.#isComplete(meaning, held)) whole = union(held, unanalysed);
    return path.reduce((object, key) => heap.read(object, key), whole);
  }

  /** The object that holds a module's exports. */
  namespace(file: string): Place {
    const { heap, modules } = this;
    const namespace = heap.placeFor(`namespace ${file}`, "data", { context: heap.root });
    if (this.#filledNamespaces.has(file)) return namespace;
    this.#filledNamespaces.add(file);
    const whole = modules.read.get(file)?.commonJs ? ["default"] : [];
    for (const name of [...modules.exportNames(file, NO_READING), ...whole])
      heap.hold(namespace, name, this.placesOf(modules.exported(file, name, NO_READING)));
    return namespace;
  }

  /** Whether all the code that can put something into a name's objects is under analysis. */
  #isComplete(meaning: Meaning & { kind: "binding" }, held: Places): boolean {
    if (this.followed.has(meaning.id)) return true;
    return (
      held.size > 0 && (this.#functionOf(meaning) !== undefined || [...held].every((place) => this.carriers.has(place)))
    );
  }

  #functionOf(meaning: Meaning | undefined): Fn | undefined {
    if (meaning?.kind !== "binding" || meaning.path.length > 0 || meaning.id === this.traced) return undefined;
    const { value } = this.modules.definition(meaning.id);
    const isAssigned = assignmentOf(this.modules.get(fileOf(meaning.id)), nameOf(meaning.id));
    return value.kind === "function" && !isAssigned ? value.fn : undefined;
  }
}
