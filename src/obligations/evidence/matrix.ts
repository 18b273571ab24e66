// Runs the old or the new code with the old or the new tests. Each of the four combinations is a cell, and is run only
// when it is asked for.
//
// New code with new tests is the head. Old with old says which failures are inherited. New code with old tests shows a
// test that was edited to fit, and old code with new tests shows that a fix's test reproduces the bug.

import { plural } from "../../base/text/plain.js";
import type { Evidence } from "../../dsl/spec.js";
import {
  codeWithTestsOf,
  contentKey,
  DEFAULT_TIMEOUT_SECONDS,
  type Request,
  type Runner,
  withRunner,
} from "../../engines/test-runner/index.js";
import { byKey, hangs, type Run, type TestResult } from "../../engines/test-runner/result.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Job } from "../plan.js";
import { followingMoves } from "./moves.js";
import { areMet, type Threshold, thresholdsOf } from "./thresholds.js";

/** A variant may take this many times as long as the head, and some seconds more. */
const SLOWDOWN = 3;
const GRACE_SECONDS = 5;
const SLOWER_MACHINE_FACTOR = 1.5;

export type Age = "old" | "new";

export interface Cell extends Run {
  /** By a key that follows renamed files. */
  keyed: Map<string, TestResult>;
}

export class Matrix {
  readonly job: Job;
  readonly evidence: Evidence;
  readonly #runner: Runner;
  readonly #cells = new Map<string, Cell>();
  readonly #renames: Map<string, string>;
  /** The base's tests, as they are to run on the new code. */
  #oldTests: Snapshot | undefined;
  #ranVariant = false;
  /** The seconds that the head takes on this machine at present. */
  #headSeconds: number | undefined;

  constructor(job: Job, evidence: Evidence, runner: Runner) {
    this.job = job;
    this.evidence = evidence;
    this.#runner = runner;
    this.#renames = new Map(job.diff?.change.files.map(({ oldPath, path }) => [oldPath, path]));
  }

  async cell(code: Age, tests: Age): Promise<Cell> {
    const name = `${code} ${tests}`;
    const known = this.#cells.get(name);
    if (known) return known;
    if (name === "new old") this.#oldTests = await followingMoves(this.job, this.evidence);
    const run = await (name === "new new" ? this.#head() : this.#runner.run(this.#request(code, tests)));
    const cell = this.#keyed(run, tests);
    this.#cells.set(name, cell);
    return cell;
  }

  /** Runs a state that the gate has edited. One that takes far longer than the head is stopped, and then hangs. */
  async variant(state: Snapshot, label: string): Promise<Cell> {
    const limit = this.evidence.timeout ?? DEFAULT_TIMEOUT_SECONDS;
    this.#headSeconds ??= (await this.cell("new", "new")).seconds ?? limit;
    const headSeconds = this.#headSeconds;
    const timeout = Math.min(limit, Math.ceil(headSeconds * SLOWDOWN + GRACE_SECONDS));
    const run = await this.#runner.run({ ...this.#request("new", "new"), state, label, timeout });
    this.#ranVariant ||= !run.cached;
    if (!hangs(run) || timeout === limit) return this.#keyed(run, "new");
    // The machine may have become slow, which must not pass for a hang. The head is timed again to tell.
    this.#headSeconds = (await this.#runner.time(this.#request("new", "new"))) ?? limit;
    return this.#headSeconds > headSeconds * SLOWER_MACHINE_FACTOR
      ? this.variant(state, label)
      : this.#keyed(run, "new");
  }

  thresholds(run: Run): Promise<Threshold[]> {
    return thresholdsOf(this.evidence, run, this.job.diff && (() => this.cell("old", "old")));
  }

  /** Whether a run passes as a whole. */
  async passes(run: Run): Promise<boolean> {
    return !run.broken && run.exit === 0 && areMet(await this.thresholds(run));
  }

  /** Has the next check run the head and the baseline again, although their command succeeded. */
  forgetHead(): void {
    for (const age of ["new", "old"] as const) this.#runner.forget(this.#request(age, age));
  }

  /** Whether every cell that was asked for came from the cache. */
  get cached(): boolean {
    return !this.#ranVariant && [...this.#cells.values()].every(({ cached }) => cached);
  }

  /** A path of the base, as the head has it. */
  moved(file: string): string {
    return this.#renames.get(file) ?? file;
  }

  /** The cells that were run, as lines of a table for a finding's details. */
  table(): string[] {
    const { diff } = this.job;
    if (!diff || this.#cells.size < 2) return [];
    const contentOf = (name: string): string => {
      const [code, tests] = name.split(" ") as [Age, Age];
      return contentKey(this.evidence, this.#request(code, tests).state);
    };
    const byContent = new Map([...this.#cells].map(([name, cell]) => [contentOf(name), cell]));
    const text = (name: string): string => summaryOf(this.#cells.get(name) ?? byContent.get(contentOf(name)));
    const rows = [
      ["", "old tests", "new tests"],
      ["old code", text("old old"), text("old new")],
      ["new code", text("new old"), text("new new")],
    ] as const;
    const width = Math.max(...rows.map((row) => row[1].length));
    return rows.map(([code, old, fresh]) => `${code.padEnd(8)}  ${old.padEnd(width)}  ${fresh}`);
  }

  /** A new failure is run again, which tells a broken test from a flaky one. */
  async #head(): Promise<Run> {
    const request = this.#request("new", "new");
    if (this.evidence.repeatable) return this.#runner.runTwice(request);
    const run = await this.#runner.run(request);
    const failed = [...byKey(run.tests ?? [])].filter(([, { outcome }]) => outcome === "failed");
    if (failed.length === 0) return run;
    const base = this.job.diff && (await this.cell("old", "old"));
    return failed.every(([key]) => base?.keyed.get(key)?.outcome === "failed") ? run : this.#runner.runTwice(request);
  }

  #request(code: Age, tests: Age): Request {
    const { head, diff, spec } = this.job;
    const stateOf = (age: Age): Snapshot => (age === "old" && diff ? diff.base : head);
    const suite = (tests === "old" && this.#oldTests) || stateOf(tests);
    const state = code === tests ? stateOf(code) : codeWithTestsOf(this.evidence, stateOf(code), suite);
    const label = diff ? `${code} code and ${tests} tests` : "the judged tree";
    return { evidence: this.evidence, among: spec.evidence, state, label };
  }

  /** Indexes a run's tests. The old tests take their files' new names, which pytest writes with dots. */
  #keyed(run: Run, tests: Age): Cell {
    const moved = (scope: string): string => {
      const module = `${scope.replaceAll(".", "/")}.py`;
      return this.#renames.get(scope) ?? this.#renames.get(module)?.slice(0, -3).replaceAll("/", ".") ?? scope;
    };
    return { ...run, keyed: byKey(run.tests ?? [], tests === "old" ? moved : undefined) };
  }
}

/** The head's results, exactly as its own obligation sees them. */
export function headRun(job: Job, evidence: Evidence): Promise<Run> {
  return withRunner(job.services, (runner) => new Matrix(job, evidence, runner).cell("new", "new"));
}

export function summaryOf(run: Run | undefined): string {
  if (!run) return "not needed";
  if (run.broken) return "no result";
  if (run.results) return plural(run.results.length, "result");
  if (!run.tests) return `exit ${run.exit}`;
  const counts = (["failed", "flaky", "passed", "skipped"] as const).flatMap((wanted) => {
    const number = run.tests?.filter(({ outcome }) => outcome === wanted).length;
    return number ? `${number} ${wanted}` : [];
  });
  return counts.join(", ") || "no tests";
}
