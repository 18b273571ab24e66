// Chooses the code for the points-to analysis of `flow.ts`, since analysing a whole repository would be too slow.
//
// It starts from a few watched objects. Anything from which one can be reached is a "carrier". Each statement that
// mentions a carrier is analysed, and so is each file that imports one, until no more carriers turn up.
//
// Data, such as a table of rates, is followed wherever it goes. A class, an enum or a function is used by far more code
// and changed by almost none. So it is followed only into code whose text shows signs of patching it.
import { type Span, topOfFile } from "../../../ir/span.js";
import { remembered } from "../../resolve/files.js";
import { fileOf, idOf, type Module, nameOf, type Unit } from "../module.js";
import { type Meaning, type Modules, NO_READING } from "../modules.js";
import { mayPatchName } from "../search/handling.js";
import { type Ask, UNCERTAIN } from "../search/questions.js";
import { Flow } from "./flow.js";
import { assignmentOf, outlineOf } from "./outline.js";
import { type Heap, NONE, type Place, type Places, reachableFrom, TooMuchCode, union } from "./places.js";
import { TopLevel } from "./top-level.js";

export class StateAnalysis {
  readonly top: TopLevel;
  readonly heap: Heap;
  /** The objects of which all writers have been looked for. */
  readonly watched: Set<Place> = new Set();
  /** Objects to watch besides those that followed names hold. */
  alsoWatched: () => Place[] = () => [];
  readonly #modules: Modules;
  readonly #ask: Ask;
  readonly #searched = new Set<string>();
  /** The names under which any file exports a carrier, which a barrel may pass on. */
  readonly #exposedNames = new Set<string>();
  readonly #handled = new Map<object, Map<string, boolean>>();
  readonly #uses = new Map<string, "takes" | "patches" | undefined>();
  #tableCarriers: Places = NONE;

  constructor(modules: Modules, ask: Ask, maxFurtherFiles?: number) {
    this.#modules = modules;
    this.#ask = ask;
    this.top = new TopLevel(modules, maxFurtherFiles);
    this.heap = this.top.heap;
  }

  /** Runs the analysis. It gives false if the budget ran out first. */
  run(): boolean {
    const flow = new Flow(this.top);
    try {
      for (const phase of ["exploring", "completing", "settled"]) {
        flow.exploring = phase === "exploring";
        this.heap.isComplete = phase === "settled";
        do {
          flow.solve();
          this.#addRelevantCode();
        } while (this.heap.grown);
      }
      return true;
    } catch (error) {
      if (!(error instanceof TooMuchCode)) throw error;
      return false;
    }
  }

  /**
   * Whether a name is reassigned, or may hold something from outside such as a database client. Its writers are not
   * looked for, since it is not trusted anyway.
   */
  isSingleton(id: string): boolean {
    const isAssigned = assignmentOf(this.#modules.get(fileOf(id)), nameOf(id)) !== undefined;
    return isAssigned || this.heap.isUnknown(this.top.valueOf(id));
  }

  #addRelevantCode(): void {
    this.#findCarriers();
    this.#uses.clear();
    if (this.top.carriers.size === 0 && !this.heap.isComplete) return;
    // Files that are read on the way are visited too.
    for (const module of this.#modules.read.values()) {
      this.#analyseMentions(module);
      this.#readImporters(module);
    }
  }

  /** A carrier is a watched object that could still be written, or anything that holds or returns one. */
  #findCarriers(): void {
    const { top, heap } = this;
    const roots = [...top.followed].flatMap((id) => (this.isSingleton(id) ? [] : [...top.valueOf(id)]));
    const held = [...reachableFrom(roots)].filter(({ kind }) => kind === "data" || kind === "map" || kind === "class");
    const functions = roots.filter(({ kind }) => kind === "function");
    const watched = [...held, ...functions, ...this.alsoWatched()];
    for (const place of watched) this.watched.add(place);
    const writable = watched.filter(
      (place) => !place.frozen && !place.writes.has(undefined) && place !== heap.anyClass,
    );
    const holders = new Map<Place, Place[]>();
    for (const places of heap.sites.values())
      for (const holder of places)
        for (const place of [...holder.held(), ...holder.results]) remembered(holders, place, () => []).push(holder);
    const carriersOf = (places: Place[]): Set<Place> => {
      const carriers = new Set(places);
      for (const place of carriers) for (const holder of holders.get(place) ?? []) carriers.add(holder);
      return carriers;
    };
    const carriers = carriersOf(writable);
    heap.grown ||= [...carriers].some((place) => !top.carriers.has(place));
    top.carriers = carriers;
    const traced =
      top.traced === undefined ? [] : [...top.valueOf(top.traced)].filter(({ callers }) => callers.size === 0);
    this.#tableCarriers = carriersOf([
      ...traced,
      ...writable.filter(({ kind, isDefinition }) => kind !== "function" && !isDefinition),
    ]);
  }

  /** Which users of a value must be analysed: all that take it, only those that may patch it, or none. */
  #useOf(meaning: Meaning | undefined): "takes" | "patches" | undefined {
    if (!meaning || meaning.kind === "outside") return undefined;
    return remembered(this.#uses, meaning.kind === "binding" ? meaning.id : meaning.file, () => {
      const places = [...this.#ownPlacesOf(meaning)];
      if (places.some((place) => this.#tableCarriers.has(place))) return "takes";
      return places.some((place) => this.top.carriers.has(place)) ? "patches" : undefined;
    });
  }

  #ownPlacesOf(meaning: Meaning | undefined): Places {
    if (meaning?.kind !== "namespace") return meaning?.kind === "binding" ? this.top.valueOf(meaning.id) : NONE;
    if (!this.#modules.read.has(meaning.file)) return NONE;
    const namespace = this.top.namespace(meaning.file);
    return union([namespace], namespace.held());
  }

  #analyseMentions(module: Module): void {
    const { top, heap } = this;
    const waiting = module.units.filter((unit) => !top.analysed.has(unit));
    const { mentions } = outlineOf(module);
    for (const unit of waiting)
      for (const mention of mentions.get(unit) ?? []) {
        const name = nameOf(mention.id);
        const meaning = this.#modules.meaningOf(mention, NO_READING);
        const use = this.#useOf(meaning);
        const mayPatch = (): boolean => this.#mayPatch(module, unit, name, meaning?.kind === "namespace");
        if (use === "takes" || (use === "patches" && mayPatch()) || this.#isPrivateHelper(module, name))
          top.analyse(module, unit);
        // A statement that is not analysed may call what it mentions, with anything.
        else if (heap.isComplete && !top.isExported(module, name)) heap.publish(top.valueOf(mention.id), mention.at);
      }
  }

  /** A function or a class is analysed only if its text shows signs of it. Other statements are small. */
  #mayPatch({ definitions, imports }: Module, unit: Unit, name: string, isNamespace: boolean): boolean {
    const kind = definitions.get(unit.names[0] ?? "")?.value.kind;
    if ((kind !== "function" && kind !== "class") || imports.get(name)?.inline) return true;
    const known = remembered(this.#handled, unit, () => new Map<string, boolean>());
    return remembered(
      known,
      name,
      () => /\.prototype\b/.test(unit.source) || mayPatchName(unit.source, name, isNamespace),
    );
  }

  /** A function that reads a watched table, and whose callers are all in its own file. */
  #isPrivateHelper(module: Module, name: string): boolean {
    const { top } = this;
    if (top.valueOf(idOf(module.file, name)).size === 0 || top.isExported(module, name)) return false;
    if (module.definitions.get(name)?.value.kind !== "function") return false;
    const unit = module.units.find(({ names }) => names.includes(name));
    const mentions = (unit && outlineOf(module).mentions.get(unit)) ?? [];
    return mentions.some((mention) => this.#useOf(this.#modules.meaningOf(mention, NO_READING)) === "takes");
  }

  #readImporters({ file, exports, stars, commonJs }: Module): void {
    const candidates = new Set([...exports.keys(), ...(stars.length > 0 ? this.#exposedNames : [])]);
    if (commonJs) candidates.add("*");
    for (const name of candidates) {
      const meaning = this.#modules.exported(file, name, NO_READING);
      const use = this.#useOf(meaning);
      const key = `${use} ${idOf(file, name)}`;
      if (!use || this.#searched.has(key)) continue;
      this.#searched.add(key);
      if (name !== "*" && name !== "default") this.#exposedNames.add(name);
      this.heap.grown = true;
      const importers = this.#ask({ kind: "importers", file, names: [name], use });
      const unreadAt = this.#read(importers);
      // A function that nothing imports is there for a framework or for another repository to call.
      if (importers.length === 0 && meaning?.kind === "binding" && fileOf(meaning.id) === file)
        this.heap.publish(this.top.valueOf(meaning.id), this.#modules.definition(meaning.id).at);
      if (unreadAt) this.#assumeChanged(this.#ownPlacesOf(meaning), use, unreadAt);
    }
  }

  /** Returns a place in one of them that cannot be analysed, if there is any. */
  #read(importers: string[]): Span | undefined {
    const uncertain = importers.find((file) => file.startsWith(UNCERTAIN));
    if (uncertain) return topOfFile(uncertain.slice(UNCERTAIN.length));
    const unread = importers.filter((file) => !this.#modules.read.has(file));
    if (!this.top.mayRead(unread.length)) return unread[0] === undefined ? undefined : topOfFile(unread[0]);
    return importers.flatMap((file) => this.#modules.get(file).problem?.at ?? [])[0];
  }

  /** A file that cannot be analysed imports these, so it may do anything to them. */
  #assumeChanged(places: Places, use: "takes" | "patches", at: Span): void {
    const patched = use === "patches" ? [...reachableFrom(places)].filter((place) => this.top.carriers.has(place)) : [];
    this.heap.write(patched, undefined, at);
    this.heap.escape(places, at);
  }
}
