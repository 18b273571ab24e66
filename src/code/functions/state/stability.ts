// How far a proof may trust the top-level names, and the built-ins, that a function reaches.
import path from "node:path";
import type { Binding } from "../../../ir/syntax.js";
import { walk } from "../../../ir/walk.js";
import { codeOf, fileOf, idOf, type Module, nameOf } from "../module.js";
import type { Modules } from "../modules.js";
import { Flow } from "./flow.js";
import { closure, type Patch, type Place, TooMuchCode } from "./places.js";

export type Trust = Pick<Binding, "stability" | "changedAt">;

/** The source files, tests aside, in which a word stands. */
export type Mentioning = (word: string) => string[];

export interface StateJudgement {
  trust: Map<string, Trust>;
  patches: Patch[];
  /** The pieces of syntax whose objects nothing changes, even where the name that holds them is not `fixed`. */
  steady: Set<unknown>;
}

const MAX_IMPORTERS = 40;

/**
 * Analyses the modules that have been read, and those that can reach the tables among `ids` through an export.
 * Nothing if the first are too much to analyse.
 */
export function judgeState(modules: Modules, ids: string[], mentioning: Mentioning): StateJudgement | undefined {
  const trust = new Map<string, Trust>();
  const isUnchanged = (id: string): boolean => !trust.get(id)?.changedAt;
  const searched = new Set<string>();
  const sought = new Map<string, string[]>();
  const limit = modules.read.size + MAX_IMPORTERS;
  let flow = analyse(modules, sought);
  const patches = [...(flow?.heap.patches.values() ?? [])];
  for (let open = ids; flow; ) {
    const current = flow;
    for (const id of open) trust.set(id, trustIn(current, id));
    const exposed = open.flatMap((id) => {
      const tables = new Set(isUnchanged(id) ? tablesIn(current, id) : []);
      const exposures = exposuresOf(current, tables).filter((each) => !searched.has(JSON.stringify(each)));
      return exposures.length > 0 ? { id, exposures } : [];
    });
    for (const { id, exposures } of exposed) {
      const files = [...new Set(exposures.flatMap(({ word }) => mentioning(word)))];
      const { at } = modules.definition(id);
      const isTooMany = modules.read.size + files.filter((file) => !modules.read.has(file)).length > limit;
      const unread = isTooMany ? at : files.flatMap((file) => modules.get(file).problem?.at ?? [])[0];
      if (unread) trust.set(id, { stability: "contents", changedAt: unread });
      for (const exposure of unread ? [] : exposures) {
        searched.add(JSON.stringify(exposure));
        if (exposure.named) sought.set(exposure.word, [...(sought.get(exposure.word) ?? []), exposure.id]);
      }
    }
    open = open.filter(isUnchanged);
    if (!exposed.some(({ id }) => open.includes(id))) return { trust, patches, steady: steadyIn(current, open) };
    flow = analyse(modules, sought);
    if (flow) continue;
    for (const id of open) if (tablesIn(current, id).length > 0) trust.set(id, { stability: "contents" });
    return { trust, patches, steady: new Set() };
  }
  return undefined;
}

/** `searched` are the names whose importers have all been read. What only other names hold may be written unseen. */
function steadyIn(flow: Flow, searched: string[]): Set<unknown> {
  const heldBy = (ids: string[]): Set<Place> => closure(ids.flatMap((id) => [...flow.valueOf(id)]));
  const all = [...flow.modules.read.values()].flatMap(({ file, definitions }) =>
    [...definitions.keys()].map((name) => idOf(file, name)),
  );
  const [named, seen] = [heldBy(all), heldBy(searched)];
  const isSteady = (place: Place): boolean =>
    !place.changedAt &&
    !(place.kind === "class" && flow.heap.anyClass.changedAt) &&
    (seen.has(place) || !named.has(place));
  return new Set([...flow.heap.sites].flatMap(([site, place]) => (isSteady(place) ? [site] : [])));
}

function analyse(modules: Modules, sought: Map<string, string[]>): Flow | undefined {
  try {
    return new Flow(modules, new Map(sought));
  } catch (error) {
    if (!(error instanceof TooMuchCode)) throw error;
    return undefined;
  }
}

function trustIn(flow: Flow, id: string): Trust {
  const module = flow.modules.get(fileOf(id));
  const definition = flow.modules.definition(id);
  const early = definition.redefined || (definition.kind === "var" && isReadEarly(module, nameOf(id)));
  const assignedAt = flow.reassigned.get(id) ?? flow.evaluating.get(module.file) ?? (early ? definition.at : undefined);
  if (assignedAt) return { stability: "variable", changedAt: assignedAt };
  const { value } = definition;
  const places = [...closure(flow.valueOf(id))];
  const changedAt =
    places.find((place) => place.changedAt)?.changedAt ??
    (places.some(({ kind }) => kind === "class") ? flow.heap.anyClass.changedAt : undefined);
  // A class's accessors and inherited members read as unknown, but only its fields can hold state.
  const isOpaque =
    !(value.kind === "class" && value.parent?.kind !== "call" && places[0]?.sturdy) &&
    places.some((place) => place.kind === "unknown" || place.closure);
  return changedAt || isOpaque ? { stability: "contents", changedAt } : { stability: "fixed" };
}

/** What another module could write to in the ordinary way. Patching a function, a method or an enum is not ordinary. */
function tablesIn(flow: Flow, id: string): Place[] {
  return [...closure(flow.valueOf(id))].filter(
    ({ kind, frozen, sturdy }) => !frozen && !sturdy && /data|map|class/.test(kind),
  );
}

/** The exports through which these objects can be reached, each with a word that its importers must contain. */
function exposuresOf(flow: Flow, tables: Set<Place>): { word: string; id: string; named: boolean }[] {
  const { modules, curious } = flow;
  if (tables.size === 0) return [];
  return [...modules.read.values()].flatMap(({ file, exports }) =>
    [...exports].flatMap(([name, source]) => {
      const meaning =
        typeof source === "string" ? modules.local(file, source, curious) : modules.exported(file, name, curious);
      if (meaning?.kind !== "binding" || ![...closure(flow.valueOf(meaning.id))].some((place) => tables.has(place)))
        return [];
      const named = name !== "default" && name !== "*";
      return { word: named ? name : stemOf(file), id: meaning.id, named };
    }),
  );
}

function stemOf(file: string): string {
  const { name, dir } = path.posix.parse(file);
  return name === "index" && dir ? path.posix.basename(dir) : name;
}

/** Whether code that runs before a `var`'s statement, or as part of it, can reach the variable. */
function isReadEarly(module: Module, name: string): boolean {
  const end = module.units.findIndex((unit) => unit.names.includes(name));
  const reached = new Set<string>();
  const note = (code: unknown, deeply: boolean): void =>
    walk(code, (expr) => {
      if (expr.kind === "binding") reached.add(expr.id);
      if (expr.kind === "call" || expr.kind === "new") note([expr.callee, expr.args], true);
      else return deeply || expr.kind !== "function";
      return false;
    });
  for (const unit of module.units.slice(0, end + 1)) if (!unit.hoisted) note(codeOf(module, unit), false);
  for (const id of reached) note(module.definitions.get(nameOf(id))?.value, true);
  return reached.has(idOf(module.file, name));
}

const IMPLICIT = /^(\?|toString|valueOf|then|next|constructor|toJSON|exec)$/;

/** The first patch of the standard library that this code might notice. */
export function patchFelt(patches: Patch[], code: unknown): Patch | undefined {
  if (patches.length === 0) return undefined;
  const [globals, keys] = [new Set<string>(), new Set<unknown>()];
  walk(code, (expr) => {
    if (expr.kind === "global") globals.add(expr.name);
    if (expr.kind === "literal") keys.add(expr.value);
    if (expr.kind === "member" && expr.key.kind !== "literal") keys.add(undefined);
  });
  return patches.find(({ path: [root = "", ...below] }) => {
    const key = below.at(-1);
    const named = key === undefined || key === "?" || keys.has(key) || keys.has(undefined);
    if (below.includes("prototype") || below.includes("__proto__")) return named || IMPLICIT.test(key ?? "");
    return root === "?" ? below.length === 0 && globals.size > 0 : globals.has(root) && named;
  });
}
