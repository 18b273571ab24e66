// What backs a requirement in the head: a passing test, or a proved contract, policy, rule or workflow.

import type { Engine, Location } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { Evidence, Feature } from "../../dsl/spec.js";
import type { Runner } from "../../engines/test-runner/index.js";
import { rolesOf } from "../../engines/test-runner/inputs.js";
import { isPass, type Run, type TestResult } from "../../engines/test-runner/result.js";
import type { Matrix } from "../evidence/matrix.js";
import { isRaised, mayRun, newlyDelivered } from "../evidence/raised.js";
import { locationOf } from "../evidence/wording.js";
import type { Job } from "../plan.js";
import { namesOf, proofsOf, testsOf } from "./links.js";

export interface Backer {
  status: "proved" | "tested";
  engine: Engine;
  /** As words for a message: "the test `…`". */
  what: string;
  location?: Location;
}

export class Backings {
  /**
   * The JUnit evidence that the change runs anyway. It is searched before `#others`, which would cost a further run.
   */
  readonly raised: Evidence[];
  readonly #others: Evidence[];
  /** Some evidence that might back a requirement does not run at this stage. */
  readonly postponed: boolean;
  readonly #job: Job;
  readonly #runner: Runner | undefined;
  readonly #matrices = new Map<Evidence, Matrix>();

  /** There is a runner if some evidence may run. */
  constructor(job: Job, runner: Runner | undefined) {
    this.#runner = runner;
    const suites = job.spec.evidence.filter(({ report }) => report === "junit");
    const runnable = suites.filter((evidence) => mayRun(job, evidence));
    this.#job = job;
    this.raised = runnable.filter((evidence) => isRaised(job, evidence));
    this.#others = runnable.filter((evidence) => !this.raised.includes(evidence));
    this.postponed = runnable.length < suites.length;
  }

  /**
   * Returns the first test or proof that backs a requirement. Adds to `shortfalls` why each earlier candidate does not.
   */
  async find(feature: Feature, id: string, shortfalls: string[]): Promise<Backer | undefined> {
    return (
      (await this.#byTest(feature, id, this.raised, shortfalls)) ??
      (await this.#byProof(id, shortfalls)) ??
      (await this.#byTest(feature, id, this.#others, shortfalls))
    );
  }

  async tagged(id: string, evidence: Evidence): Promise<TestResult[]> {
    return testsOf(this.#job.spec, id, (await this.#run(evidence)).tests ?? []);
  }

  async #byTest(feature: Feature, id: string, suites: Evidence[], shortfalls: string[]): Promise<Backer | undefined> {
    for (const evidence of suites) {
      const tests = await this.tagged(id, evidence);
      const passing = await this.#ableToFail(feature, id, evidence, tests.filter(isPass), shortfalls);
      if (passing)
        return { status: "tested", engine: "run", what: `the test \`${passing.name}\``, location: locationOf(passing) };
      const { broken } = await this.#run(evidence);
      if (broken) shortfalls.push(`\`${evidence.name}\` ${broken}`);
      for (const test of tests) if (!isPass(test)) shortfalls.push(`the test \`${test.name}\` ${stateOf(test)}`);
    }
    return undefined;
  }

  async #ableToFail(
    feature: Feature,
    id: string,
    evidence: Evidence,
    tests: TestResult[],
    shortfalls: string[],
  ): Promise<TestResult | undefined> {
    if (tests.length === 0 || this.#wasCheckedBefore(feature, id, evidence)) return tests[0];
    const { firstAbleToFail } = await import("./able-to-fail.js");
    return firstAbleToFail(await this.#matrix(evidence), feature, tests, shortfalls);
  }

  /**
   * Whether the tests were already shown able to fail: the requirement was delivered before, and the change leaves them
   * alone.
   */
  #wasCheckedBefore(feature: Feature, id: string, evidence: Evidence): boolean {
    const { spec, head, diff } = this.#job;
    if (!diff || newlyDelivered(feature, diff.baseSpec).includes(id)) return false;
    // A proof may have backed it until now.
    if (
      proofsOf(diff.baseSpec, id).some(
        ({ declaration }) => !proofsOf(spec, id).some((now) => now.declaration.key === declaration.key),
      )
    )
      return false;
    const { isSource } = rolesOf(evidence);
    const names = namesOf(spec, id);
    return ![...diff.change.touched].some((file) => {
      if (file.startsWith("spec/") || (evidence.tests.length > 0 && isSource(file))) return false;
      return [head, diff.base].some((state) => names.some((name) => state.text(file)?.includes(name)));
    });
  }

  async #byProof(id: string, shortfalls: string[]): Promise<Backer | undefined> {
    for (const { kind, declaration } of proofsOf(this.#job.spec, id)) {
      const what = `the ${kind} \`${declaration.name}\``;
      const idle = await (await import("./vacuous.js")).whyVacuous(kind, declaration, this.#job);
      if (idle) {
        shortfalls.push(`${what} ${idle}`);
        continue;
      }
      const all = await this.#job.findingsOf(kind, new Set([declaration.key]));
      const findings = all.filter((finding) => finding.declaration === declaration.key);
      const open = findings.find(({ status }) => status !== "proved" && status !== "tested");
      const weakest = findings.find(({ status }) => status === "tested") ?? findings[0];
      if (weakest && !open)
        return {
          status: weakest.status as Backer["status"],
          engine: weakest.engine,
          what,
          location: placeOf(declaration.at),
        };
      shortfalls.push(open ? `${what} is not proved: ${open.message}` : `${what} says nothing of the tree as a whole`);
    }
    return undefined;
  }

  /** The head's results, exactly as the evidence's own obligation sees them. */
  async #run(evidence: Evidence): Promise<Run> {
    return (await this.#matrix(evidence)).cell("new", "new");
  }

  async #matrix(evidence: Evidence): Promise<Matrix> {
    const { Matrix } = await import("../evidence/matrix.js");
    const matrix = this.#matrices.get(evidence) ?? new Matrix(this.#job, evidence, this.#runner as Runner);
    this.#matrices.set(evidence, matrix);
    return matrix;
  }
}

/** Failing runs are never stored, so one runner has to serve all the work of a feature. */
export async function withBackings<T>(job: Job, work: (backings: Backings) => Promise<T>): Promise<T> {
  if (!job.spec.evidence.some((evidence) => evidence.report === "junit" && mayRun(job, evidence)))
    return work(new Backings(job, undefined));
  const { withRunner } = await import("../../engines/test-runner/index.js");
  return withRunner(job.services, (runner) => work(new Backings(job, runner)));
}

function stateOf({ outcome, expectedFailure }: TestResult): string {
  if (outcome === "failed") return "fails";
  return expectedFailure ? "is expected to fail" : `is ${outcome}`;
}
