// Follows a database client to the names that do not show what they hold.
//
//     purge(prisma);                                  // `prisma` is a client by its name
//     function purge(store) { send(store.token); }    // so `store` is one, and `store.token` is a model and no data
//
// It starts at the files that use a client whole, and follows it through arguments, callbacks, returned values and
// properties. A parameter is a client in its own function. A property or a function is one wherever its name is spelt.
import { hashOf } from "../../base/text/hash.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { languageOf } from "../imports/scan.js";
import { remembered } from "../resolve/files.js";
import { type CallGraph, callGraphOf, type Reference } from "./call-graph.js";
import {
  type ClientMember,
  type ClientUses,
  clientUsesIn,
  type Handover,
  type Holders,
  isUsualClientName,
} from "./client-uses.js";
import { COMPUTED, type FunctionFact, type SourceRange } from "./facts.js";
import { readSource } from "./scanner.js";
import { HANDLES_CLIENT } from "./words.js";

/** A name that more files spell than this mostly stands for other things, and the client is not followed on from it. */
const MAX_FILES_WITH_NAME = 50;
const NO_USES: ClientUses = { members: [], handovers: [], holders: [], passing: [] };

type Callee = { file: string; fn: FunctionFact };

const known = new WeakMap<Snapshot, Clients>();

export function clientsOf(snapshot: Snapshot, cache: Cache): Clients {
  const clients = known.get(snapshot) ?? new Clients(snapshot, cache);
  known.set(snapshot, clients);
  return clients;
}

export class Clients {
  readonly #snapshot: Snapshot;
  readonly #cache: Cache;
  readonly #graph: CallGraph;
  readonly #holders = new Map<string, Holders>();
  /** The files whose holders have grown since they were read. */
  readonly #pending = new Set<string>();

  constructor(snapshot: Snapshot, cache: Cache) {
    this.#snapshot = snapshot;
    this.#cache = cache;
    this.#graph = callGraphOf(snapshot, cache);
    for (const file of this.#graph.filesSpelling([HANDLES_CLIENT])) this.#add(file, "names");
    for (const file of this.#pending) {
      this.#pending.delete(file);
      this.#followFrom(file);
    }
  }

  /** The files in which something holds a client. */
  get files(): string[] {
    return [...this.#holders.keys()];
  }

  /** The unusual names that hold a client in a file, parameters aside. */
  namesIn(file: string): string[] {
    const { names = [], doubtful = [] } = this.#holders.get(file) ?? {};
    return [...names, ...doubtful].sort();
  }

  membersIn(file: string): ClientMember[] {
    return this.#holders.has(file) ? this.#usesIn(file).members : [];
  }

  #usesIn(file: string): ClientUses {
    const key = hashOf(this.#snapshot.entry(file)?.id, languageOf(file), this.#holders.get(file));
    const stored = this.#cache.get<ClientUses>("client-uses", key);
    if (stored) return stored;
    const [bytes = new Uint8Array()] = this.#snapshot.readMany([file]);
    const read = readSource(file, bytes, (context) => clientUsesIn(context, this.#holders.get(file) as Holders));
    const uses = "reason" in read ? NO_USES : read;
    this.#cache.set("client-uses", key, uses);
    return uses;
  }

  #add<Kind extends keyof Holders>(file: string, kind: Kind, holder?: Holders[Kind][number]): void {
    if (this.#graph.isTest(file)) return;
    const held: unknown[] = remembered(this.#holders, file, () => ({ names: [], doubtful: [], parameters: [] }))[kind];
    if (holder !== undefined && held.some((each) => String(each) === String(holder))) return;
    if (holder !== undefined) held.push(holder);
    if (kind !== "doubtful") this.#pending.add(file);
  }

  #followFrom(file: string): void {
    const { holders, handovers } = this.#usesIn(file);
    for (const name of new Set(holders)) {
      if (name === "" || name === COMPUTED || isUsualClientName(name)) continue;
      const users = this.#graph.filesSpelling([name]);
      this.#add(file, "names", name);
      for (const user of users) this.#add(user, users.length > MAX_FILES_WITH_NAME ? "doubtful" : "names", name);
    }
    for (const handover of handovers)
      for (const callee of this.#calleesOf(file, handover)) {
        const index = this.#graph.index.factsOf(callee.file).functions.indexOf(callee.fn);
        this.#add(callee.file, "parameters", [index, handover.position]);
        for (const name of this.#usesIn(callee.file).passing) this.#add(file, "names", name);
      }
  }

  #calleesOf(file: string, { call, isCurried, callbackOf }: Handover): Callee[] {
    const { functions } = this.#graph.index.factsOf(file);
    const owner = functions[callbackOf ?? -1];
    if (owner) return this.#callbacksOf(file, owner);
    const references = this.#graph.referencesIn(file, (fact) => "args" in fact && fact.end === call);
    const named = references.flatMap((reference) => this.#functionsNamedBy(reference));
    return isCurried ? named.flatMap((outer) => this.#outermostIn(outer.file, outer.fn, outer.fn)) : named;
  }

  /** The functions that any call of this one is handed. */
  #callbacksOf(file: string, owner: FunctionFact): Callee[] {
    const unit = this.#graph.unitsIn(file).findLast((each) => holds(each, owner));
    if (!unit) return [];
    const { references } =
      unit.kind === "method" ? this.#graph.callsOfMethod(unit) : this.#graph.referrersOf(file, unit.declares);
    return references.flatMap((call) => {
      const uses = this.#graph.referencesIn(call.unit.file, (fact) => !("args" in fact) && holds(call, fact));
      return [...this.#outermostIn(call.unit.file, call), ...uses.flatMap((use) => this.#functionsNamedBy(use))];
    });
  }

  #outermostIn(file: string, range: SourceRange, except?: FunctionFact): Callee[] {
    const inside = this.#graph.index.factsOf(file).functions.filter((fn) => fn !== except && holds(range, fn));
    return inside.filter((fn) => !inside.some((other) => other !== fn && holds(other, fn))).map((fn) => ({ file, fn }));
  }

  /** Of a class, that is its constructor. */
  #functionsNamedBy(reference: Reference): Callee[] {
    const graph = this.#graph;
    const { file } = reference.unit;
    const isSuper = reference.names[0] === "super";
    const declaring = isSuper ? graph.referencesOf(reference.unit).filter(({ isCall }) => !isCall) : [reference];
    const units = [...declaring.flatMap((each) => graph.namedBy(each)), ...graph.methodsNamedBy(reference)];
    const names = reference.names.flatMap((name) => name.split(".").slice(-1));
    const declared = units.flatMap((unit) => {
      const inUnit = graph.index
        .factsOf(unit.file)
        .functions.filter((fn) => fn.within === undefined && holds(unit, fn));
      if (unit.kind === "method" && !names.includes(unit.method ?? "")) return [];
      const isCalled = ({ name }: FunctionFact): boolean =>
        unit.kind !== "statement" || !!name?.endsWith(".constructor");
      return inUnit.filter(isCalled).map((fn) => ({ file: unit.file, fn }));
    });
    const isLocal = (fn: FunctionFact): boolean => holds(reference.unit, fn) && reference.names.includes(fn.name ?? "");
    return [
      ...declared,
      ...graph.index
        .factsOf(file)
        .functions.filter(isLocal)
        .map((fn) => ({ file, fn })),
    ];
  }
}

const holds = (outer: SourceRange, inner: SourceRange): boolean => outer.start <= inner.start && inner.end <= outer.end;
