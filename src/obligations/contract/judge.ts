// Decides one contract, in up to three steps:
//
// 1. Run the function on a few generated inputs, which finds most faults at once.
// 2. Ask the prover about every claim that is not yet refuted.
// 3. If the prover could not decide a claim, run the function on many more inputs.
//
// A contract that says `by testing` is only run, and never proved.

import type { Finding } from "../../base/findings/finding.js";
import { OutOfWork } from "../../base/platform/work.js";
import { hashOf } from "../../base/text/hash.js";
import { bundleOf } from "../../code/functions/bundle.js";
import type { Linked, Unlinked } from "../../code/functions/link.js";
import type { Assume, Contract } from "../../dsl/spec.js";
import { claimKey, claimsOf } from "../../engines/javascript/claims.js";
import type { Claim, ClaimOutcome, Inputs } from "../../engines/javascript/index.js";
import { type Inconclusive, Sandbox, using } from "../../engines/sandbox/index.js";
import { typesIn } from "../../ir/bare-type.js";
import { countedIn } from "../../ir/calls.js";
import type { Script } from "../../ir/script.js";
import type { Behaviour } from "../../ir/type.js";
import { withoutSpans } from "../../ir/walk.js";
import { proveUnlessTried } from "../over-budget.js";
import type { Services } from "../plan.js";
import type { TestTask } from "./real-node.js";
import { type Effort, QUICK, type Search, searchForFailures, TESTING, THOROUGH } from "./search.js";
import { IMPATIENT, PATIENT, withWorkLimit } from "./solver-budget.js";
import { type Failure, failureOf, tryOn } from "./trial.js";
import { Wording } from "./wording.js";

export type ProofServices = Pick<Services, "cache" | "solver" | "timed"> & {
  workTree?: Services["workTree"];
  /** Runs a test with real packages. It gives why it could not, or nothing if evidence is off. */
  testInNode?(task: TestTask): Promise<Search<Failure> | string | undefined>;
};

/** With fewer runs than this, `by testing` is inconclusive, unless the types allow no more inputs. */
const MIN_RUNS = 50;

/** A method has to keep its contract for each subclass that overrides something which it uses. */
export async function judgeContract(
  contract: Contract,
  linked: Linked | Unlinked,
  services: ProofServices,
  assumes: readonly Assume[] = [],
): Promise<Finding[]> {
  const holds = ({ status }: Finding): boolean => status === "proved" || status === "tested";
  const own = await judgeLinked(contract, linked, services, assumes);
  if (linked.status !== "linked" || !own.every(holds)) return own;
  const assumptions = new Set<string>();
  for (const subclass of linked.subclasses ?? []) {
    const findings = await judgeLinked(contract, subclass.linked, services, assumes);
    const remark = `this is for an instance of the subclass \`${subclass.name}\``;
    if (!findings.every(holds))
      return findings.map((each) => (holds(each) ? each : { ...each, details: [remark, ...(each.details ?? [])] }));
    for (const assumption of findings.flatMap((each) => each.assumptions ?? [])) assumptions.add(assumption);
  }
  if (assumptions.size === 0) return own;
  return own.map((each) => ({ ...each, assumptions: [...new Set([...(each.assumptions ?? []), ...assumptions])] }));
}

async function judgeLinked(
  contract: Contract,
  linked: Linked | Unlinked,
  services: ProofServices,
  assumes: readonly Assume[] = [],
): Promise<Finding[]> {
  const wording = new Wording(contract, linked);
  if (linked.status !== "linked") return [wording.unlinked(linked)];
  // The key covers only the code that the function reaches, so a cached proof survives edits to the rest of the file.
  const trusted = assumes.map(({ fingerprint }) => fingerprint);
  const key = hashOf(withoutSpans([behaviourOf(contract), linked.program]), contract.byTesting, trusted);
  const proved = services.cache.get<ClaimOutcome<never>[]>("proof", key);
  if (proved) return proved.map((each) => ({ ...wording.proved(each), cached: true }));
  return proveUnlessTried(services.cache, key, async () => {
    const sandbox = new Sandbox(await services.timed("replay", () => bundleOf(linked, assumes)));
    const judge = new Judge(contract, linked, sandbox, wording, services, assumes);
    try {
      if (contract.byTesting) return await judge.test();
      const { findings, outcomes } = await judge.prove();
      if (findings.every(({ status }) => status === "proved")) services.cache.set("proof", key, outcomes);
      return findings;
    } catch (error) {
      if (error instanceof OutOfWork && judge.refutations.length > 0) return judge.refutations;
      throw error;
    } finally {
      sandbox.close();
    }
  });
}

function behaviourOf(contract: Contract): Behaviour {
  const { params, result, requires, throws, mayThrow, ensures, modifies, mayHang, callRules } = contract;
  return { params, result, requires, throws, mayThrow, ensures, modifies, mayHang, callRules };
}

class Judge {
  /** The refutations found so far. They are reported even if a budget stops the rest of the proof. */
  readonly refutations: Finding[] = [];

  constructor(
    readonly contract: Contract,
    readonly linked: Linked,
    readonly sandbox: Sandbox,
    readonly wording: Wording,
    readonly services: ProofServices,
    readonly assumes: readonly Assume[],
  ) {}

  async test(): Promise<Finding[]> {
    const { contract, linked, assumes, services, wording } = this;
    const sandboxed = await this.#search(TESTING);
    const needsHost = sandboxed.found.size === 0 && sandboxed.inconclusive && !sandboxed.inconclusive.stopped;
    if (!needsHost || !services.testInNode) return this.#tested(sandboxed);
    const inNode = await services.testInNode({ contract, bundle: bundleOf(linked, assumes), code: this.#code() });
    const findings = typeof inNode === "object" ? this.#tested(inNode) : [wording.notRunInNode(inNode)];
    // The result depends on what is installed, so only the runner of evidence may store it.
    return findings.map((finding) => ({ ...finding, transient: true }));
  }

  #tested({ found, runs, inconclusive, transient }: Search<Failure>): Finding[] {
    const { wording } = this;
    if (found.size > 0)
      return [...found.values()].map(({ inputs, witness }) => wording.refuted(inputs, witness, "run"));
    if (inconclusive) return [{ ...wording.untestable(inconclusive), transient }];
    if (runs === 0 || (runs < MIN_RUNS && !this.#isSmall())) return [wording.tooFewInputs(runs)];
    return claimsOf(this.contract).flatMap((claim) => {
      if (claim.kind === "requires") return [];
      const clause = claim.kind === "ensures" ? this.contract.ensures[claim.index] : undefined;
      return claim.kind === "at" || countedIn(clause).length > 0
        ? wording.cannotTestCalls(claim)
        : wording.tested(claim, runs);
    });
  }

  async prove(): Promise<{ findings: Finding[]; outcomes: ClaimOutcome<Failure>[] }> {
    const { contract, wording } = this;
    const quick = await this.#search(QUICK);
    const refuted = [...quick.found.values()];
    const onRefuted = (inputs: Inputs, witness: Failure, engine: "z3" | "run" = "z3"): void => {
      this.refutations.push({ ...wording.refuted(inputs, witness, engine), transient: true });
    };
    for (const { inputs, witness } of refuted) onRefuted(inputs, witness, "run");
    const unconfirmed = new Map<string, Inconclusive & { inputs: Inputs }>();
    const confirm = async (inputs: Inputs, claim: Claim, script?: Script): Promise<Failure | undefined> => {
      const trial = await using([this.sandbox], () => tryOn(this.sandbox, contract, inputs, undefined, script));
      if (trial && "doubt" in trial) unconfirmed.set(claimKey(claim), { ...trial, inputs });
      return failureOf(trial, claim);
    };
    const { proveContract } = await import("../../engines/javascript/index.js");
    // Once one claim is refuted the change is blocked, and its author is waiting to hear why.
    const solver = withWorkLimit(this.services.solver, refuted.length > 0 ? IMPATIENT : PATIENT);
    const options = { solver, label: contract.key, confirm, satisfiable: quick.runs > 0, assumptions: this.assumes };
    const skip = refuted.map(({ witness }) => witness.claim);
    const outcomes = await this.services.timed("prove", () =>
      proveContract(this.linked.program, contract, { ...options, skip, onRefuted }),
    );
    const undecided = new Set(
      outcomes.flatMap(({ claim, outcome }) => (outcome.status === "unknown" ? claimKey(claim) : [])),
    );
    const refutedClaims = [
      ...skip,
      ...outcomes.flatMap(({ claim, outcome }) => (outcome.status === "refuted" ? claim : [])),
    ];
    // No run can show that a function does not end.
    undecided.delete("ends");
    const thorough = undecided.size > 0 && refutedClaims.length === 0 ? await this.#search(THOROUGH) : undefined;
    refuted.push(...(thorough?.found.values() ?? []));

    const findings = refuted.map(({ inputs, witness }) => wording.refuted(inputs, witness, "run"));
    const remaining = outcomes.filter(
      ({ claim }) => !refuted.some(({ witness }) => claimKey(witness.claim) === claimKey(claim)),
    );
    findings.push(...this.#findingsOf(remaining, unconfirmed, thorough?.runs));
    const transient =
      quick.transient || thorough?.transient || [...unconfirmed.values()].some((each) => each.transient);
    return {
      findings: findings.map((finding) => (transient ? { ...finding, transient } : finding)),
      outcomes,
    };
  }

  /** Turns outcomes into findings. Claims that are unknown for the same reason share one finding. */
  #findingsOf(
    outcomes: ClaimOutcome<Failure>[],
    unconfirmed: Map<string, Inconclusive & { inputs: Inputs }>,
    runs?: number,
  ): Finding[] {
    const { wording } = this;
    const empty = outcomes.find(({ outcome }) => outcome.status === "unsatisfiable");
    if (empty) return [wording.unsatisfiable(empty.claim)];
    const reasons = outcomes.map(({ outcome }) => outcome.status === "unknown" && outcome.reason);
    return outcomes.flatMap((each, index) => {
      const { claim, outcome } = each;
      if (outcome.status === "proved") return wording.proved(each);
      if (outcome.status === "refuted") return wording.refuted(outcome.inputs, outcome.witness, "z3");
      if (outcome.status !== "unknown" || reasons.indexOf(outcome.reason) < index) return [];
      const shared = reasons.lastIndexOf(outcome.reason) > index;
      return wording.unknown(claim, outcome, { shared, runs, replay: unconfirmed.get(claimKey(claim)) });
    });
  }

  /** Whether the parameters' types have so few values that a few runs cover them all. */
  #isSmall(): boolean {
    const kinds = this.contract.params.flatMap(({ type }) => typesIn(type)).map(({ kind }) => kind);
    return !kinds.some((kind) => /^(number|string|array|record|set|map|bytes|date|unknown)$/.test(kind));
  }

  /**
   * Whether a parameter is a service, such as a database client. A random value in its place would only fail for lack
   * of the service's methods.
   */
  #needsStandIns(): boolean {
    const untyped = this.contract.params.filter(({ type }) => typesIn(type).some(({ kind }) => kind === "unknown"));
    return untyped.some(({ name }) => name === "this") || (untyped.length > 0 && this.assumes.length > 0);
  }

  #search(effort: Effort): Promise<Search<Failure>> {
    if (effort !== TESTING && this.#needsStandIns()) return Promise.resolve({ found: new Map(), runs: 0 });
    return this.services.timed("replay", () => searchForFailures(this.sandbox, this.contract, this.#code(), effort));
  }

  /** The syntax from which the input generator takes constants to try. */
  #code(): unknown {
    return [this.contract.throws, this.contract.ensures, this.linked.program];
  }
}
