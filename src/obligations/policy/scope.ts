// Which sites of a policy are judged: those in its `files` that a change can affect, and the places elsewhere that hand
// a model or a function to the code in those files.
import { once } from "../../base/once.js";
import { globMatcher } from "../../base/text/glob.js";
import { type CallGraph, callGraphOf, type Reference, type Unit } from "../../code/facts/call-graph.js";
import { clientsOf } from "../../code/facts/clients.js";
import { COMPUTED } from "../../code/facts/facts.js";
import { CLIENT } from "../../code/facts/uses.js";
import { importWordsFor } from "../../code/facts/words.js";
import { isDeclarationFile, isSourceFile } from "../../code/resolve/paths.js";
import type { Policy } from "../../dsl/spec.js";
import { expandBraces, matchesEnd } from "../../ir/call-pattern.js";
import type { Job } from "../plan.js";
import { leadsToChange } from "./leads-to-change.js";
import { type Affected, roomOf } from "./raise.js";
import { namesModel, type Site, searchFor, sitesIn, suspectsAmong, wordsFor } from "./sites.js";

/** Among more files than this, those that spell the pattern are looked for first, which reads the whole repository once. */
const MAX_FILES_SCANNED = 150;

export interface Raised {
  sites: Site[];
  /** The files in `files` that may hold a site, and cannot be read. */
  unparsed: string[];
  /** A hook's budget ended the search, so there may be more. */
  isPartial: boolean;
}

const isCode = (file: string): boolean =>
  isSourceFile(file) && !isDeclarationFile(file) && !/(?:^|\/)node_modules\//.test(file);

/** With nothing `affected`, every site is raised. */
export function raisedSites(job: Job, policy: Policy, affected?: Affected): Raised {
  return new SiteFinder(job, policy).raisedBy(affected);
}

class SiteFinder {
  readonly #job: Job;
  readonly #policy: Policy;
  readonly #graph: CallGraph;
  readonly #isCovered: (file: string) => boolean;
  readonly #covered = once(() => this.#job.head.match(this.#policy.files).filter(isCode));
  readonly #search = once(() => searchFor(this.#graph, this.#policy.rule.pattern));
  readonly #hasOpenCall = once(() => {
    const files = this.#graph.filesSpelling(this.#lastNames()).filter(this.#isCovered);
    return files.some((file) => this.#openCallsIn(this.#graph, file).length > 0);
  });

  constructor(job: Job, policy: Policy) {
    this.#job = job;
    this.#policy = policy;
    this.#graph = callGraphOf(job.head, job.services.cache);
    this.#isCovered = globMatcher(policy.files);
  }

  raisedBy(affected: Affected | undefined): Raised {
    const graph = this.#graph;
    if (!affected) return this.#raised(this.#job.focus?.files ?? this.#candidates(), () => true);
    const { files, units, frontier } = affected;
    if (!units && affected.isPartial) {
      const spelling = new Set(graph.filesSpelling(wordsFor(this.#policy.rule.pattern) ?? ["*"]));
      const likely = files.filter((file) => spelling.has(file));
      return { ...this.#raised(likely, () => true), isPartial: true };
    }
    if (!units) return this.#raised(files, () => true);
    const near = [...files, ...[...units].map(({ file }) => file)];
    const regained = this.#withOtherClients(files);
    const opensCall = this.#opensCall(files);
    const isNear = (unit: Unit): boolean =>
      units.has(unit) || regained.includes(unit.file) || (opensCall && !this.#isCovered(unit.file));
    const found = this.#raised([...near, ...regained, ...(opensCall ? this.#candidates() : [])], isNear);
    if (!frontier) return { ...found, isPartial: affected.isPartial === true };

    const room = roomOf(this.#job);
    const spelling = graph.filesSpelling(wordsFor(this.#policy.rule.pattern) ?? ["*"]);
    if (Math.min(spelling.length, this.#covered().length) > room) return { ...found, isPartial: true };
    const far = this.#raised(this.#candidates(), (unit) => !isNear(unit)).sites;
    const limit = graph.index.size + room;
    const isAffected = leadsToChange(graph, frontier, () => graph.index.size <= limit);
    const reached = new Set([...new Set(far.map(({ unit }) => unit))].filter(isAffected));
    const sites = [...found.sites, ...far.filter(({ unit }) => reached.has(unit))];
    return { ...found, sites, isPartial: affected.isPartial || graph.index.size > limit };
  }

  /** The files in `files`, and those elsewhere that may hand something to them. */
  #candidates(): string[] {
    const graph = this.#graph;
    const covered = this.#covered();
    const { isLenient, pattern } = this.#policy.rule;
    if (isLenient) return covered;
    const isNarrow = covered.length <= MAX_FILES_SCANNED && !this.#hasOpenCall();
    if (!isNarrow) return [...covered, ...(this.#search()?.files ?? []), ...this.#clientFiles()];
    const offered = covered.flatMap((file) => [...graph.index.factsOf(file).exports, ...importWordsFor(file)]);
    const users = new Set(graph.filesSpelling(offered.filter((name) => name !== "default")));
    return [...covered, ...graph.filesSpelling(wordsFor(pattern) ?? []).filter((file) => users.has(file))];
  }

  #raised(candidates: Iterable<string>, isRaised: (unit: Unit) => boolean): Raised {
    const graph = this.#graph;
    const { pattern } = this.#policy.rule;
    const all = [...new Set(candidates)].filter(isCode);
    const search = all.length > MAX_FILES_SCANNED ? this.#search() : undefined;
    const spelling = search && new Set([...search.files, ...this.#clientFiles()]);
    const files = all.filter((file) => (spelling?.has(file) ?? true) && !graph.isTest(file)).sort();
    graph.index.load(files);
    const sites = files.flatMap((file) => {
      const units = graph.unitsIn(file).filter(isRaised);
      if (units.length === 0) return [];
      const isCovered = this.#isCovered(file);
      const isWanted: Parameters<typeof sitesIn>[3] = (fact) =>
        (isCovered || !("args" in fact)) &&
        units.some(({ start, end }) => start <= fact.start && fact.end <= end) &&
        (search?.isSpelt(fact) ?? true);
      const found = [...sitesIn(graph, file, pattern, isWanted), ...this.#suspectsIn(file)];
      const isFirst = (site: Site): boolean =>
        found.find(({ start, end }) => start === site.start && end === site.end) === site;
      return found
        .filter((site) => units.includes(site.unit) && isFirst(site))
        .filter((site) => isCovered || this.#mayReachFiles(site));
    });
    const unparsed = files.filter((file) => graph.index.factsOf(file).fault && this.#isCovered(file));
    return { sites, unparsed, isPartial: false };
  }

  #clientFiles(): string[] {
    const { head, services } = this.#job;
    return namesModel(this.#policy.rule.pattern) ? clientsOf(head, services.cache).files : [];
  }

  #suspectsIn(file: string): Site[] {
    const { head, services } = this.#job;
    const { pattern } = this.#policy.rule;
    if (!namesModel(pattern)) return [];
    return suspectsAmong(this.#graph, file, clientsOf(head, services.cache).membersIn(file), pattern);
  }

  /** The files in which the change makes other things hold a client. */
  #withOtherClients(edited: string[]): string[] {
    const { head, diff, services } = this.#job;
    if (!diff || edited.length === 0 || !this.#clientFiles().some((file) => edited.includes(file))) return [];
    const before = clientsOf(diff.base, services.cache);
    const after = clientsOf(head, services.cache);
    return after.files.filter((file) => before.namesIn(file).join() !== after.namesIn(file).join());
  }

  /** Whether something that is used as a value outside `files` may be called in them. */
  #mayReachFiles(site: Site): boolean {
    const graph = this.#graph;
    if (site.isCall || this.#policy.rule.isLenient) return false;
    const isHandedIn = (call: Reference): boolean =>
      call.isCall && call.start < site.start && site.end <= call.end && this.#namesCovered(call);
    if (graph.referencesOf(site.unit).some(isHandedIn)) return true;
    // `this.token` and `settings.token` may be data, which is worth a doubt only in the policy's own files.
    const isModel = site.names.some((name) => CLIENT.test(name)) || site.modules.some(({ tracked }) => !tracked);
    const completes = (last: string): boolean =>
      site.names.some((name) => matchesEnd(this.#policy.rule.pattern.text, [...name.split("."), last]));
    const isLastStep = site.isReflected || this.#lastNames().some(completes);
    return (isModel || site.isOfClient === true) && isLastStep && this.#hasOpenCall();
  }

  #namesCovered(reference: Reference): boolean {
    return this.#graph.namedBy(reference).some(({ file }) => this.#isCovered(file));
  }

  /** The methods that the pattern names, such as `delete`. */
  #lastNames(): string[] {
    const { pattern } = this.#policy.rule;
    const names = namesModel(pattern) ? expandBraces(pattern.text).flatMap((each) => each.split(".").slice(-1)) : [];
    return [...new Set(names)].filter((name) => !/^\*+$/.test(name));
  }

  /** The calls such as `model.delete(query)`, whose text does not show what they are made on. */
  #openCallsIn(graph: CallGraph, file: string): string[] {
    const last = `*.{${this.#lastNames().join(",")}}`;
    const isOpen = ({ names }: Pick<Reference, "names">): boolean => {
      const paths = names.map((name) => name.split("."));
      const isKnown = names.some((name) => CLIENT.test(name) || /^(?:(?:Weak)?(?:Map|Set)|URL\w*|Object)\./.test(name));
      return !isKnown && paths.some((path) => path.at(-1) === COMPUTED || matchesEnd(last, path));
    };
    if (this.#lastNames().length === 0 || graph.isTest(file)) return [];
    const calls = graph.referencesIn(file, (fact) => "args" in fact && isOpen(fact));
    return calls.filter(({ modules }) => modules.every(({ tracked }) => tracked)).map(({ names }) => names.join());
  }

  /** Whether the change adds such a call, which a model from anywhere else may now reach. */
  #opensCall(edited: string[]): boolean {
    const { diff, services } = this.#job;
    if (!diff) return false;
    const before = callGraphOf(diff.base, services.cache);
    return edited.filter(this.#isCovered).some((file) => {
      const old = diff.change.touched.has(file) && this.#openCallsIn(before, file);
      return old && this.#openCallsIn(this.#graph, file).some((call) => !old.includes(call));
    });
  }
}
