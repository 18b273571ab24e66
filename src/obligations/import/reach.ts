// Answers the questions of `never reaches` and `acyclic`, which need the whole import graph.
import { Cycles, distancesTo, shortestChain } from "../../code/imports/chains.js";
import type { Outline } from "../../code/imports/outline.js";
import type { Owners } from "./owners.js";

export class Reach {
  readonly outline: Outline;
  readonly cycles: Cycles;
  readonly #owners: Owners;
  readonly #distances = new Map<string, Map<number, number>>();

  constructor(outline: Outline, owners: Owners) {
    this.outline = outline;
    this.#owners = owners;
    this.cycles = new Cycles(outline.runs, outline.numbering.files.length);
  }

  groupOf(file: string): number {
    return this.cycles.groupOf(this.outline.numbering.of(file));
  }

  /** The files that are in the component or lead into it, each with its distance from it. */
  leadingTo(component: string): Map<number, number> {
    const known = this.#distances.get(component);
    if (known) return known;
    const goals = this.outline.numbering.files.flatMap((file, number) =>
      this.#owners(file).some(({ name }) => name === component) ? number : [],
    );
    const distances = distancesTo(this.outline.runs, goals);
    this.#distances.set(component, distances);
    return distances;
  }

  reaches(file: string, component: string): boolean {
    return this.leadingTo(component).has(this.outline.numbering.of(file));
  }

  /** How many files of the component the chains from a file enter it at. */
  entriesFrom(start: number, component: string): number {
    const distances = this.leadingTo(component);
    const met = new Set([start]);
    for (const node of met)
      for (const next of (distances.get(node) && this.outline.runs[node]) || []) if (distances.has(next)) met.add(next);
    return [...met].filter((node) => distances.get(node) === 0).length;
  }

  chainInto(file: string, component: string): string[] {
    const distances = this.leadingTo(component);
    return this.#chain(
      file,
      (node) => distances.get(node) === 0,
      (node, from) => distances.get(node) === (distances.get(from) ?? 0) - 1,
    );
  }

  chainBack(file: string, importer: string): string[] {
    const goal = this.outline.numbering.of(importer);
    const group = this.groupOf(importer);
    return this.#chain(
      file,
      (node) => node === goal,
      (node) => this.cycles.groupOf(node) === group,
    );
  }

  #chain(file: string, isGoal: (node: number) => boolean, passes: (node: number, from: number) => boolean): string[] {
    const { runs, numbering } = this.outline;
    return shortestChain(runs, numbering.of(file), isGoal, passes).map((node) => numbering.files[node] as string);
  }
}
