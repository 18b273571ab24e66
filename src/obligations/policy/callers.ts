// Who takes over an obligation that a function cannot meet by itself.

import { type CallGraph, isAnyOwnMethod, type Reference, type Unit } from "../../code/facts/call-graph.js";
import { COMPUTED, type SourceRange } from "../../code/facts/facts.js";
import type { Contract } from "../../dsl/spec.js";

export interface Caller {
  unit: Unit;
  /** It is taken to be called as this says. */
  contract?: Contract;
  /** Where it calls or mentions the function. */
  ways: Pick<Reference, "start" | "end" | "line" | "column" | "endColumn" | "isCall">[];
}

/** `entry` says why nobody does, in words that follow the function's name. */
export type Callers = { entry: string } | { callers: Caller[]; unparsed: string[] };

const CALLED_BY_FRAMEWORKS =
  /^(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|ALL|loader|clientLoader|action|clientAction|load|handle|handler|middleware|proxy|onRequest\w*|getServerSideProps|getStaticProps|generateMetadata)$/;
/** A class that is given to one of these is made and called by a package. One that is given to `container.get` is not. */
const REGISTERS_CLASS = /\.(?:register\w*|expose|use|addService|serve)$/;
const MIGRATION_STEP = /^(?:up|down|seed)$/;
const WORKER_EVENT = /^(?:fetch|scheduled|queue|email|tail)$/;
const ROUTE_FILE = /(?:^|\/)(?:pages|routes|api)\/|(?:^|\/)(?:page|layout|route|middleware|worker)\.[^./]+$/;

/** Whether its own file shows that it is an entry. */
export function isEntryByItself(graph: CallGraph, unit: Unit): boolean {
  const needsSearch = (unit.kind === "function" || unit.kind === "method") && !unit.isEntry;
  if (!needsSearch) return "entry" in callersOf(graph, unit);
  const { exports } = graph.index.factsOf(unit.file);
  return unit.kind === "function" && CALLED_BY_FRAMEWORKS.test(unit.name) && exports.includes(unit.name);
}

export function callersOf(graph: CallGraph, unit: Unit): Callers {
  if (unit.kind === "statement") return { entry: "runs when its file is loaded" };
  if (unit.isEntry) return { entry: "is called by a framework" };
  if (unit.kind === "inline") return wrappersOf(graph, unit);
  const named = graph.referrersOf(unit.file, unit.declares);
  const isRouted = named.exports.some(
    ({ file, name }) => CALLED_BY_FRAMEWORKS.test(name) || (name === "default" && ROUTE_FILE.test(file)),
  );
  const isServed = named.exports.some(({ file }) => graph.index.factsOf(file).isOnServer);
  if ((isRouted && (unit.kind === "function" || CALLED_BY_FRAMEWORKS.test(unit.method ?? ""))) || isServed)
    return { entry: "is called by a framework" };
  const isFormAction = unit.kind === "method" && named.exports.some(({ name }) => name === "actions");
  const isMigration = MIGRATION_STEP.test(unit.method ?? unit.name) && /migration|seed/i.test(unit.file);
  if (isFormAction || isMigration) return { entry: "is called by a framework" };
  if (unit.kind === "function" && named.exports.length > 0 && graph.isLoadedByPattern(unit.file))
    return { entry: "may be loaded by a computed path" };
  const { references: all, unparsed } = unit.kind === "method" ? graph.callsOfMethod(unit) : named;
  const references = all.filter((reference) => unit.kind === "method" || !isOnResult(reference, unit));
  const isHandedOn = (reference: Reference): boolean =>
    !reference.isCall || reference.names.some((name) => /\.(?:call|apply|bind)$/.test(name));
  // An object of handlers that is handed on whole, or looked into by a computed name, can have any of them called.
  const isObject = unit.kind === "method" && (unit.statement?.holdsData || unit.declares.includes("default"));
  const isWhole = ({ names }: Reference): boolean => names.some((name) => !name.includes(".") || name.endsWith("]"));
  if (unit.kind === "method" && (references.some(isHandedOn) || (isObject && named.references.some(isWhole))))
    return { entry: "is handed to other code" };
  const isDefault = named.exports.some(({ name }) => name === "default");
  if (isObject && isDefault && WORKER_EVENT.test(unit.method ?? "")) return { entry: "is called by a framework" };
  if (unit.kind === "method" && named.references.some((each) => givesInstanceAway(graph, each)))
    return { entry: "belongs to an instance that is handed to the outside" };
  const isComputed = ({ isCall, names }: Reference): boolean => isCall && names.some((name) => name.endsWith(COMPUTED));
  const computed = (): Reference[] => [
    ...graph.referencesIn(unit.file, isAnyOwnMethod),
    ...named.references,
    ...computedCallsOnInstances(graph, unit),
  ];
  if (unit.kind === "method" && !unit.method?.startsWith("#") && computed().some(isComputed))
    return { entry: "may be called by a computed name" };
  if (references.length + unparsed.length === 0) return { entry: "has no caller" };
  const units = [...new Set(references.map((reference) => reference.unit))];
  const callers = units.map((caller) => ({ unit: caller, ways: references.filter((each) => each.unit === caller) }));
  return { callers, unparsed };
}

/** Whether a reference makes an instance that is given to a package, at once or by the variable that holds it. */
function givesInstanceAway(graph: CallGraph, reference: Reference): boolean {
  const { unit, start, end } = reference;
  const made = graph.index.factsOf(unit.file).calls.find((call) => call.start === start && call.end === end);
  if (made?.form !== "new") return !reference.isCall && isGivenToPackage(graph, reference, REGISTERS_CLASS);
  const uses =
    unit.kind === "statement" && unit.declares.length > 0 ? graph.referrersOf(unit.file, unit.declares).references : [];
  const wholeUses = uses.filter(({ isCall, names }) => !isCall && names.some((name) => !name.includes(".")));
  return [reference, ...wholeUses].some((each) => isGivenToPackage(graph, each));
}

/** Whether a reference is an argument of a call that is not of a tracked function, as in `server.addService(sites)`. */
function isGivenToPackage(graph: CallGraph, { unit, start, end }: Reference, calleeName: RegExp = /./): boolean {
  const { calls, functions } = graph.index.factsOf(unit.file);
  const holds = (range: SourceRange): boolean => range.start <= start && end <= range.end;
  const outer = calls.findLast((call) => holds(call) && (call.start < start || call.end > end));
  if (!outer || outer.start === start || outer.form || !calleeName.test(outer.names[0] ?? "")) return false;
  if (functions.some((each) => holds(each) && each.start > outer.start)) return false;
  const [callee] = graph.referencesIn(unit.file, (fact) => fact === outer);
  return callee !== undefined && !graph.namedBy(callee).some(({ kind }) => kind === "function");
}

/** Calls such as `this.sites[action]()`, in the files that spell the class `Sites`. */
function computedCallsOnInstances(graph: CallGraph, { declares: [owner] }: Unit): Reference[] {
  if (owner === undefined) return [];
  const isOnInstance = (name: string): boolean =>
    `.${name}`.toLowerCase().endsWith(`.${owner.toLowerCase()}.${COMPUTED}`);
  const files = graph.filesSpelling([owner]).filter((file) => !graph.isTest(file));
  graph.index.load(files);
  return files.flatMap((file) => graph.referencesIn(file, ({ names }) => names.some(isOnInstance)));
}

/** A function that is handed to a tracked one, as in `withSession(() => …)`, may be guarded there. */
function wrappersOf(graph: CallGraph, unit: Unit): Callers {
  const { statement } = unit;
  const isWrapper = (call: Reference): boolean =>
    call.isCall &&
    call.start <= unit.start &&
    unit.end <= call.end &&
    graph.namedBy(call).some(({ kind }) => kind === "function");
  if (!statement || !graph.referencesOf(statement).some(isWrapper)) return { entry: "is handed to the outside" };
  return { callers: [{ unit: statement, ways: [{ ...unit, isCall: false }] }], unparsed: [] };
}

/** A call's result keeps the name of what was called, but `wipe(id).then(…)` calls `wipe` only once. */
function isOnResult({ modules, isCall }: Reference, { file, declares }: Unit): boolean {
  const paths = modules.filter(({ module, path }) => module === file && declares.includes(path[0] ?? ""));
  const isMember = (path: string[]): boolean => path.length > 1 && !/^(?:call|apply|bind|\[…\])$/.test(path[1] ?? "");
  return isCall && paths.length > 0 && paths.every(({ path }) => isMember(path));
}
