// The units whose sites a change can affect. A proof reads a few names down from each function on the way to a site, so
// those are the units that lie a few names above a changed one, and all that they lead to.
//
// That search starts at the change. From a helper that everything uses, or a call of a method named `create`, it would
// read most of a repository. It then stops early, and `leads-to-change.ts` searches the other way, from each site.

import { withinAllowance, workLeft } from "../../base/platform/work.js";
import { hashOf } from "../../base/text/hash.js";
import { filesWithOtherFacts } from "../../code/facts/affected.js";
import { type CallGraph, callGraphOf, membersNamedBy, type Reference, type Unit } from "../../code/facts/call-graph.js";
import { isSourceFile } from "../../code/resolve/paths.js";
import type { Job } from "../plan.js";
import { MAX_CALLER_DEPTH, MAX_HELPER_DEPTH } from "./limits.js";

export interface Affected {
  /** The source files that were edited, or whose imports lead elsewhere. */
  files: string[];
  /** Absent: all that those files hold. */
  units?: Set<Unit>;
  /** Present if the search stopped early, so that other units may be affected too. */
  frontier?: Frontier;
  /** A hook's budget kept some of those files from being compared. */
  isPartial?: boolean;
}

/** Where the search from the change stopped. */
export interface Frontier {
  /** The changed units, and those of their users that were found. */
  changed: Set<Unit>;
  /** The functions that the edits call, or used to. That bears on the sites below them, and not on their other users. */
  called: Set<Unit>;
  /** All the users of the changed units were found. */
  hasAllUsers: boolean;
  /** The names of the methods that the edited units call, or used to. */
  methods: string[];
}

/** What looking into one more file counts for in a hook's budget. */
const WORK_PER_FILE = 10_000;
/** However small the budget, a search gets this far. */
const MIN_FILES = 20;
/** The search from the change stops at half of the repository, where starting at the sites is cheaper, but not before this. */
const MIN_FILES_FROM_CHANGE = 300;
/** The functions that an edit calls are always searched, this many calls deep. */
const NEAR_DEPTH = 2;

/** How many files a search may read. */
export const roomOf = ({ budget = Number.POSITIVE_INFINITY }: Job): number =>
  Math.max(MIN_FILES, budget / WORK_PER_FILE);

/** The shares of a hook's budget that the search from the change may take, and its part beyond the edits' own calls. */
const SHARE_FOR_SEARCH = 0.5;
const SHARE_FOR_USERS = 0.2;
/** However small the budget, either may do this much work. */
const MIN_WORK = 300_000;

const allowanceOf = ({ budget = Number.POSITIVE_INFINITY }: Job, share: number): number =>
  Math.max(MIN_WORK, budget * share);

function meaningOf({ names, modules, isCall, isWritten }: Reference): string {
  return JSON.stringify([names, modules, isCall, isWritten]);
}

function signatureOf(graph: CallGraph, unit: Unit): string {
  const { exportedValues, isOnServer } = graph.index.factsOf(unit.file);
  const exported = exportedValues.filter(({ origins }) =>
    origins.some(({ path }) => unit.declares.includes(path[0] ?? "")),
  );
  const references = graph.referencesOf(unit).map(meaningOf);
  return JSON.stringify([unit.key, unit.hash, unit.isEntry, isOnServer, exported.map(({ path }) => path), references]);
}

/** The methods of the same name in the classes that a method's own class names, as it does its parent. */
function overriddenBy(graph: CallGraph, { method, statement }: Unit): Unit[] {
  if (method === undefined || !statement) return [];
  const classes = new Set([statement]);
  const namedIn = (unit: Unit): Unit[] =>
    graph.referencesOf(unit).flatMap((reference) => (reference.isCall ? [] : graph.namedBy(reference)));
  spread(classes, MAX_HELPER_DEPTH, (unit) => namedIn(unit).filter(({ kind }) => kind === "statement"));
  return [...classes].flatMap(namedIn).filter((unit) => unit.method === method);
}

/** Adds what `next` gives for each unit, so many times over. */
function spread(units: Set<Unit>, times: number, next: (unit: Unit) => Unit[]): void {
  let latest = [...units];
  for (let round = 0; round < times; round++) {
    latest = [...new Set(latest.flatMap(next))].filter((unit) => !units.has(unit));
    for (const unit of latest) units.add(unit);
  }
}

type UnitKey = [file: string, key: string];
type Stored = Omit<Affected, "units" | "frontier"> & {
  units?: UnitKey[];
  frontier?: Omit<Frontier, "changed" | "called"> & { changed: UnitKey[]; called: UnitKey[] };
};

/** The hooks of one commit all ask this, and the answer depends on nothing but the two trees and the budget. */
export async function affectedBy(job: Job, diff: NonNullable<Job["diff"]>): Promise<Affected> {
  const { head, services, budget } = job;
  const key = hashOf(head.prefix, diff.base.at("").id, head.at("").id, budget);
  const searched = async (): Promise<Stored> =>
    (await withinAllowance(allowanceOf(job, SHARE_FOR_SEARCH), () => search(job, diff))) ?? editedFiles(diff);
  const stored = services.cache.get<Stored>("affected", key) ?? (await searched());
  services.cache.set("affected", key, stored);
  const graph = callGraphOf(head, services.cache);
  const unitsOf = (keys: UnitKey[]): Set<Unit> =>
    new Set(keys.flatMap(([file, name]) => graph.unitsIn(file).filter((unit) => unit.key === name)));
  const { units, frontier } = stored;
  return {
    ...stored,
    units: units && unitsOf(units),
    frontier: frontier && { ...frontier, changed: unitsOf(frontier.changed), called: unitsOf(frontier.called) },
  };
}

const keysOf = (units: Iterable<Unit>): UnitKey[] => [...units].map(({ file, key }) => [file, key]);

/** A change that is too large to compare within the budget still has the calls in its own files judged. */
const editedFiles = ({ change }: NonNullable<Job["diff"]>): Stored => ({ files: [...change.touched], isPartial: true });

async function search(job: Job, { base, change }: NonNullable<Job["diff"]>): Promise<Stored> {
  const { head, services } = job;
  const before = callGraphOf(base, services.cache);
  const after = callGraphOf(head, services.cache);
  // In a monorepo, a guard or a helper may lie in another package.
  const outside = [...change.touched].filter((file) => file.startsWith("../") && isSourceFile(file));
  const edited = [...(await filesWithOtherFacts(base, head, services.cache)), ...outside];
  const files = [...new Set([...edited, ...change.files.map(({ oldPath }) => oldPath)])].filter(
    (file) => !after.isTest(file),
  );
  const touched = files.filter((file) => change.touched.has(file));
  after.index.load(touched);
  before.index.load(touched);
  const withParts = (unit: Unit): Unit[] => [
    unit,
    ...after.unitsIn(unit.file).filter(({ statement }) => statement === unit),
  ];
  const usersOf = (file: string, names: string[]): Unit[] =>
    after.referrersOf(file, names).references.flatMap(({ unit }) => withParts(unit));
  const inHead = ({ file, key }: Unit): Unit[] => after.unitsIn(file).filter((unit) => unit.key === key);
  const functionsCalledIn = (graph: CallGraph, unit: Unit): Unit[] =>
    graph
      .referencesOf(unit)
      .flatMap((reference) => [
        ...graph.namedBy(reference).filter(({ kind }) => kind === "function"),
        ...graph.ownMethodsNamedBy(reference),
      ]);

  const changed = new Set<Unit>();
  /** What the edits call or hand on, or used to. Each may have gained or lost a caller. */
  const called: Unit[] = [];
  const editedCalls: Reference[] = [];
  const compare = (file: string): void => {
    const old = new Map(before.unitsIn(file).map((unit) => [signatureOf(before, unit), unit]));
    const edits = after.unitsIn(file).filter((unit) => !old.delete(signatureOf(after, unit)));
    const oldMeanings = new Set([...old.values()].flatMap((unit) => before.referencesOf(unit).map(meaningOf)));
    const fresh = edits
      .flatMap((unit) => after.referencesOf(unit))
      .filter((each) => each.isWritten || !oldMeanings.has(meaningOf(each)));
    // A new use of a shared object may be a write to it.
    const data = fresh.flatMap((reference) => after.namedBy(reference)).filter(({ holdsData }) => holdsData);
    const gone = [...old.values()].filter((unit) => inHead(unit).length === 0 && unit.declares.length > 0);
    const orphans = gone.flatMap(({ declares }) => usersOf(file, declares));
    const readers = file.endsWith(".json") && !file.endsWith("package.json") ? usersOf(file, []) : [];
    const overridden = edits.flatMap((unit) => overriddenBy(after, unit));
    for (const unit of [...edits.flatMap(withParts), ...overridden, ...data, ...orphans, ...readers]) changed.add(unit);
    called.push(...[...old.values()].flatMap((unit) => functionsCalledIn(before, unit)).flatMap(inHead));
    called.push(...edits.flatMap((unit) => functionsCalledIn(after, unit)));
    editedCalls.push(...[...old.values()].flatMap((unit) => before.referencesOf(unit)));
    editedCalls.push(...edits.flatMap((unit) => after.referencesOf(unit)));
    const fieldsOf = (graph: CallGraph): string[] =>
      graph.index.factsOf(file).fields.map(({ field, names }) => `${field} ${names.join()}`);
    for (const [index, { field, names }] of after.index.factsOf(file).fields.entries()) {
      const isNew = !fieldsOf(before).includes(fieldsOf(after)[index] as string);
      if (isNew && names[0]?.includes(".")) called.push(...after.callsThrough(field).map(({ unit }) => unit));
    }
    // Exporting a function again, as `POST` for example, can make an entry of it.
    const exportsOf = (graph: CallGraph): string => JSON.stringify(graph.index.factsOf(file).exportedValues);
    if (exportsOf(before) === exportsOf(after)) return;
    const known = exportsOf(before);
    const added = after.index.factsOf(file).exportedValues.filter((value) => !known.includes(JSON.stringify(value)));
    called.push(...added.flatMap((value) => after.namedBy(after.index.link(file, value))));
  };
  const importers = files.filter((file) => !change.touched.has(file));
  for (const file of [...touched, ...importers.slice(0, roomOf(job))]) compare(file);
  const near = new Set([...changed, ...called]);
  spread(near, NEAR_DEPTH, (unit) => functionsCalledIn(after, unit));

  const read = new Set<string>();
  const known = after.index.size;
  const hasRoomFor = (more: string[]): boolean => {
    for (const file of more) read.add(file);
    // Following a name through a barrel reads files that could not be counted beforehand.
    const count = Math.max(read.size, after.index.size - known);
    return count <= roomOf(job) && (count <= MIN_FILES_FROM_CHANGE || count <= after.fileCount / 2);
  };
  let hasAllUsers = false;
  const searchFurther = async (): Promise<Set<Unit> | undefined> => {
    spread(changed, MAX_HELPER_DEPTH, ({ file, method, declares }) => {
      const names = declares.filter((name) => name !== "default");
      if (!hasRoomFor([]) || !hasRoomFor(after.filesMentioning(file, names))) return [];
      const siblings =
        method === undefined ? [] : after.referencesIn(file, ({ names }) => names.includes(`this.${method}`));
      return [...siblings.map((each) => each.unit), ...(declares.length > 0 ? usersOf(file, declares) : [])];
    });
    hasAllUsers = hasRoomFor([]);

    // An entry answers for itself, whoever calls it.
    const methodsCalledBy = (references: Reference[]): Unit[] =>
      hasRoomFor([]) && hasRoomFor(references.flatMap(membersNamedBy).flatMap((name) => after.filesDeclaring(name)))
        ? references.flatMap((reference) => after.methodsNamedBy(reference)).filter(({ isEntry }) => !isEntry)
        : [];
    const reached = new Set([...changed, ...called, ...methodsCalledBy(editedCalls)]);
    spread(reached, MAX_CALLER_DEPTH, (unit) =>
      hasRoomFor([unit.file]) ? [...functionsCalledIn(after, unit), ...methodsCalledBy(after.referencesOf(unit))] : [],
    );
    return hasRoomFor([]) ? reached : undefined;
  };
  // This part has to run out before the whole search does, so that what has been found so far is kept.
  const units = await withinAllowance(Math.min(allowanceOf(job, SHARE_FOR_USERS), workLeft() - 1), searchFurther);

  const found = { files, isPartial: importers.length > roomOf(job) };
  if (units) return { ...found, units: keysOf(new Set([...near, ...units])) };
  const methods = [...new Set(editedCalls.flatMap(membersNamedBy))];
  const frontier = { changed: keysOf(changed), called: keysOf(new Set(called)), hasAllUsers, methods };
  return { ...found, units: keysOf(near), frontier };
}
