// Decides how far a proof may trust each top-level name that a function reaches:
//
// `fixed`: neither the name nor its contents ever change.
// `contents`: the name always holds the same object, but that object may be written.
// `variable`: the name may be assigned another value.
import type { Span } from "../../../ir/span.js";
import type { Binding, Expr } from "../../../ir/syntax.js";
import { walk } from "../../../ir/walk.js";
import { fileOf, idOf, nameOf } from "../module.js";
import { type Modules, NO_READING } from "../modules.js";
import type { Ask } from "../search/questions.js";
import { StateAnalysis } from "./analysis.js";
import { earlyReads } from "./load-order.js";
import { assignmentOf } from "./outline.js";
import { type Place, reachableFrom } from "./places.js";

export type Trust = Pick<Binding, "stability" | "changedAt">;

/** An export of a CommonJS module, which any file that requires it can replace. */
interface ExportedProperty {
  id: string;
  file: string;
  name: string;
}

export class ModuleState {
  readonly #modules: Modules;
  readonly #analysis: StateAnalysis;
  readonly #early: Map<string, Span>;
  readonly #properties: ExportedProperty[];
  /** An analysis that ran out of its budget may have missed any write. */
  readonly #complete: boolean;
  #named: Set<Place> | undefined;

  /** `imported` are those of `ids` that are reached through their modules' exports. */
  constructor(
    modules: Modules,
    ask: Ask,
    ids: ReadonlySet<string>,
    imported: ReadonlySet<string>,
    maxFurtherFiles?: number,
  ) {
    this.#modules = modules;
    this.#properties = exportedProperties(modules, imported);
    const analysis = new StateAnalysis(modules, ask, maxFurtherFiles);
    const inspected = functionsInspected(modules, ids);
    for (const id of ids) if (inspected.has(id) || !isInert(modules.definition(id).value)) analysis.top.follow(id);
    const isData = ({ id }: ExportedProperty): boolean => !isCode(modules.definition(id).value);
    const namespaces = [...new Set(this.#properties.map(({ file }) => file))].map((file) => {
      const namespace = analysis.top.namespace(file);
      namespace.isDefinition = !this.#properties.some((each) => each.file === file && isData(each));
      return namespace;
    });
    analysis.alsoWatched = () => namespaces;
    this.#analysis = analysis;
    this.#complete = analysis.run();
    this.#early = earlyReads(modules, ask, ids);
  }

  trustIn(id: string): Trust {
    const assignedAt = this.assignmentOf(id);
    if (assignedAt) return { stability: "variable", changedAt: assignedAt };
    const { value } = this.#modules.definition(id);
    if (!this.#complete) return { stability: isInert(value) ? "fixed" : "contents" };
    const { top, heap } = this.#analysis;
    if (!top.followed.has(id)) return { stability: "fixed" };
    const places = [...reachableFrom(top.valueOf(id))];
    const changedAt =
      places.find((place) => place.changedAt)?.changedAt ??
      (places.some(({ kind }) => kind === "class") ? heap.anyClass.changedAt : undefined);
    const isOpaque = !isStatelessClass(value) && places.some((place) => place.kind === "unknown" || place.closure);
    return changedAt || isOpaque ? { stability: "contents", changedAt } : { stability: "fixed" };
  }

  /** A place at which a name may come to stand for another value. */
  assignmentOf(id: string): Span | undefined {
    const replacements = this.#properties
      .filter((each) => each.id === id)
      .flatMap(({ file, name }) => this.#analysis.heap.root.places.get(`namespace ${file}`)?.writeOf(name) ?? []);
    return assignmentOf(this.#modules.get(fileOf(id)), nameOf(id)) ?? this.#early.get(id) ?? replacements[0];
  }

  /** A place at which an object that this syntax makes may be written: under `key`, or with no key under any. */
  writeTo(site: Expr, key?: string): Span | undefined {
    if (!this.#complete) return site.at;
    const { heap } = this.#analysis;
    const places = heap.sites.get(site) ?? [];
    const all = site.kind === "class" ? [...places, heap.anyClass] : places;
    return all.flatMap((place) => (key === undefined ? place.changedAt : place.writeOf(key)) ?? [])[0];
  }

  /** Whether nothing changes the objects that this syntax makes, even where the name that holds them is not `fixed`. */
  isSteady(site: unknown): boolean {
    const { heap, watched, top } = this.#analysis;
    const places = this.#complete ? heap.sites.get(site) : undefined;
    if (!places) return false;
    // What a name holds may be written unseen, unless its writers were looked for.
    this.#named ??= reachableFrom(
      [...top.analysed].flatMap(([{ names }, { file }]) => names.flatMap((name) => [...top.valueOf(idOf(file, name))])),
    );
    const named = this.#named;
    return places.every(
      (place) =>
        !place.changedAt &&
        !(place.kind === "class" && heap.anyClass.changedAt) &&
        (watched.has(place) || place.kind === "function" || !named.has(place)),
    );
  }
}

const isCode = ({ kind }: Expr): boolean => kind === "function" || kind === "class";
const isInert = ({ kind }: Expr): boolean => kind === "function" || kind === "literal";

/** A class's accessors and inherited members read as unknown, but only its static fields can hold state. */
function isStatelessClass(value: Expr): boolean {
  if (value.kind !== "class" || value.parent?.kind === "call") return false;
  return !value.members.some((member) => member.kind === "field" && member.static);
}

/** The functions whose own properties matter, since the code reads one or makes an instance. */
function functionsInspected(modules: Modules, ids: ReadonlySet<string>): Set<string> {
  const inspected = new Set<string>();
  const note = (expr: Expr | undefined): void => {
    const meaning = expr && modules.meaningOf(expr, NO_READING);
    if (meaning?.kind === "binding") inspected.add(meaning.id);
  };
  for (const id of ids)
    walk(modules.definition(id).value, (expr) => {
      if (expr.kind === "member") note(expr.object);
      if (expr.kind === "new") note(expr.callee);
      if (expr.kind === "class") note(expr.parent);
      const meaning = expr.kind === "binding" ? modules.meaningOf(expr, NO_READING) : undefined;
      if (meaning?.kind === "binding" && meaning.path.length > 0) inspected.add(meaning.id);
    });
  return inspected;
}

function exportedProperties(modules: Modules, imported: ReadonlySet<string>): ExportedProperty[] {
  return [...modules.read.values()].flatMap(({ file, commonJs }) => {
    if (!commonJs || modules.exported(file, "*", NO_READING)?.kind !== "namespace") return [];
    return modules.exportNames(file, NO_READING).flatMap((name) => {
      const meaning = modules.exported(file, name, NO_READING);
      return meaning?.kind === "binding" && imported.has(meaning.id) ? { id: meaning.id, file, name } : [];
    });
  });
}
