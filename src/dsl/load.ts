// The entry of the spec language: finds the files, parses and checks them, and assembles the `Spec`.
import type { Diagnostic } from "../base/findings/finding.js";
import { assemble } from "./assemble.js";
import { Checker } from "./check/checker.js";
import { collectSymbols } from "./check/symbols.js";
import { MAX_ERRORS_PER_FILE } from "./limits.js";
import { parseFile } from "./parse.js";
import { diagnosticOf, Fault, type Problem } from "./problems.js";
import { gatherSources, type Sources, type SpecReader } from "./sources.js";
import type { Spec } from "./spec.js";

export interface LoadedSpec {
  /** Absent if any diagnostic is an error. */
  spec?: Spec;
  diagnostics: Diagnostic[];
}

/** Reads, resolves and checks the spec of a project root: `spec/**\/*.proviso` and all that those files use. */
export function loadSpec(snapshot: SpecReader): LoadedSpec {
  const sources = gatherSources(snapshot, parseFile);
  const checker = new Checker(
    collectSymbols(
      sources.files.flatMap((file) => file.declarations),
      sources.requirements,
    ),
  );
  const diagnostics = diagnosticsOf(sources, problemsOf(sources, checker));
  if (diagnostics.some(({ severity }) => severity === "error")) return { diagnostics };
  try {
    return { spec: assemble(sources, checker.all()), diagnostics };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { diagnostics: diagnosticsOf(sources, [error.problem]) };
  }
}

export function problemsOf(sources: Sources, checker: Checker): Problem[] {
  return [
    sources.problems,
    sources.files.flatMap((file) => file.problems),
    checker.symbols.problems,
    checker.all().flatMap((unit) => unit.problems),
    checker.cycles(),
  ].flat();
}

/** In the order of the text, and no more for one file than anyone would read. */
export function diagnosticsOf(sources: Sources, problems: Problem[]): Diagnostic[] {
  const texts = new Map(sources.files.map(({ path, text }) => [path, text]));
  const counts = new Map<string, number>();
  const ordered = problems.toSorted(({ at: a }, { at: b }) => {
    if (a.file === b.file) return a.start - b.start;
    return a.file < b.file ? -1 : 1;
  });
  const diagnostics = ordered.flatMap((problem) => {
    const { at } = problem;
    const count = (counts.get(at.file) ?? 0) + 1;
    counts.set(at.file, count);
    if (count > MAX_ERRORS_PER_FILE + 1) return [];
    const last = {
      code: "limit",
      message: `this file has more than the limit of ${MAX_ERRORS_PER_FILE} errors; the rest are not shown`,
      at,
    };
    return [diagnosticOf(count > MAX_ERRORS_PER_FILE ? last : problem, texts.get(at.file) ?? "")];
  });
  return [...diagnostics, ...sources.diagnostics];
}
