// Runs the tests on code with faults in it, leaving out the test files that cannot notice them.
import type { Syntax } from "../../../code/syntax.js";
import { applyEdits } from "../../../engines/test-runner/index.js";
import { byKey, isPass } from "../../../engines/test-runner/result.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import type { Cell, Matrix } from "../matrix.js";
import type { Fault } from "./faults.js";
import { importersAmong, testFilesOf, testsReaching, withProbes } from "./selection.js";

/** With no more test files than this, finding out which of them reach a fault costs more than it saves. */
const FEW_TEST_FILES = 2;

/** Test files to run. Nothing stands for the whole suite. */
type Selection = string[] | undefined;

/** The control run, which has no fault, fails too. So a failure with a fault shows nothing. */
export class ControlRunFails extends Error {
  readonly run: Cell;

  constructor(run: Cell) {
    super("the command fails without a fault");
    this.run = run;
  }
}

export class Trials {
  readonly #matrix: Matrix;
  readonly #head: Cell;
  readonly #syntaxes: Map<string, Syntax>;
  readonly #testFiles: Selection;
  #importers: ((file: string) => string[]) | undefined;
  #probed: Cell | undefined;
  /**
   * How unselected test files are left out. If deleting them breaks the command they are blanked, and failing that
   * kept.
   */
  #omission: "delete" | "blank" | "keep" = "delete";

  constructor(matrix: Matrix, head: Cell, syntaxes: Map<string, Syntax>) {
    this.#matrix = matrix;
    this.#head = head;
    this.#syntaxes = syntaxes;
    this.#testFiles = testFilesOf(head);
  }

  /** Works out which test files reach each fault: from the import graph, and from a run with probes where that pays. */
  async prepare(faults: Fault[]): Promise<void> {
    if (!this.#testFiles) return;
    const importers = await importersAmong(this.#matrix, this.#testFiles);
    this.#importers = importers;
    const candidates = [...new Set([...this.#syntaxes.keys()].flatMap(importers))];
    if (candidates.length <= FEW_TEST_FILES || faults.length === 1) return;
    const state = withProbes(this.#matrix.job.head, faults, this.#syntaxes, candidates);
    const run = await this.#matrix.variant(this.#withOnly(candidates, state), "the code with probes");
    if (run.probes && this.#keepsPassing(run, candidates)) this.#probed = run;
  }

  /** Whether the graph or the probes say that no test gets there. */
  isUnreached(fault: Fault): boolean {
    return this.#selectionFor(fault)?.length === 0;
  }

  /** Whether the tests fail, crash or hang with these faults, which are planted together. */
  async areNoticed(faults: Fault[]): Promise<boolean> {
    const selection = this.#selectionForAll(faults);
    const label = faults.length > 1 ? `${faults.length} faults` : `a fault in ${faults[0]?.file}:${faults[0]?.line}`;
    for (;;) {
      const run = await this.#matrix.variant(this.#withOnly(selection, this.#planted(faults)), label);
      const passes = await this.#passes(run, selection);
      if (passes && (run.exit === 0 || this.#head.exit !== 0)) return false;
      if (this.#expectedToPass(selection).some((key) => run.keyed.get(key)?.outcome === "failed")) return true;
      // No test says that it failed, so the cause may be the gate's own edits, or the files that it left out.
      const control = await this.#matrix.variant(
        this.#withOnly(selection, this.#planted(faults, "none")),
        "the code without a fault",
      );
      if (await this.#passes(control, selection)) return !passes || control.exit === 0;
      if (!selection || this.#omission === "keep") throw new ControlRunFails(control);
      this.#omission = this.#omission === "delete" ? "blank" : "keep";
    }
  }

  async #passes(run: Cell, selection: Selection): Promise<boolean> {
    return this.#head.tests ? this.#keepsPassing(run, selection) : this.#matrix.passes(run);
  }

  #selectionFor(fault: Fault): Selection {
    const candidates = this.#importers?.(fault.file);
    return candidates && this.#probed?.probes ? testsReaching(fault, candidates, this.#probed.probes) : candidates;
  }

  /** That no test gets somewhere is not taken on trust: a wider choice of tests has to confirm it. */
  #selectionForAll(faults: Fault[]): Selection {
    const selections = faults.map((fault) =>
      this.isUnreached(fault) ? this.#importers?.(fault.file) : this.#selectionFor(fault),
    );
    return selections.every((files) => files?.length)
      ? [...new Set(selections.flatMap((files) => files ?? []))]
      : undefined;
  }

  /** With `none`, the files are only prepared for these faults. */
  #planted(faults: Fault[], which: "all" | "none" = "all"): Snapshot {
    const edits = new Map<string, string>();
    for (const [file, syntax] of this.#syntaxes) {
      const own = faults.filter((fault) => fault.file === file);
      if (own.length > 0) edits.set(file, applyEdits(syntax, which === "all" ? own : []));
    }
    return this.#matrix.job.head.with(edits);
  }

  /** The state without the test files that are not selected. */
  #withOnly(selection: Selection, state: Snapshot): Snapshot {
    if (!selection || this.#omission === "keep") return state;
    const others = this.#testFiles?.filter((file) => !selection.includes(file)) ?? [];
    return state.with(new Map(others.map((file) => [file, this.#omission === "delete" ? null : ""])));
  }

  /** The keys of the selected tests that pass in the head. */
  #expectedToPass(selection: Selection): string[] {
    const selected = (this.#head.tests ?? []).filter(
      ({ file = "" }) => this.#omission === "keep" || (selection?.includes(file) ?? true),
    );
    // A report without files numbers namesakes across the suite, so the keys are made again for these alone.
    return [...byKey(selected)].filter(([, test]) => isPass(test)).map(([key]) => key);
  }

  #keepsPassing(run: Cell, selection: Selection): boolean {
    return !run.broken && this.#expectedToPass(selection).every((key) => run.keyed.get(key)?.outcome === "passed");
  }
}
