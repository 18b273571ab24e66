// Drafts a contract for one function, as `proviso draft` prints it.
//
// It guesses clauses from the types, from the guards in the code, and from sample runs. A guess that some run
// contradicts is dropped at once. The rest go to the prover, and whatever is not proved is dropped or weakened until
// all that is left is proved.

import { bundleOf } from "../../code/functions/bundle.js";
import type { Linked } from "../../code/functions/link.js";
import { type CheckedTypes, completedParams, isVague } from "../../code/functions/types/checked.js";
import { type Signature, signatureOf } from "../../code/functions/types/signature.js";
import { loadSpec } from "../../dsl/load.js";
import type { Assume, Contract } from "../../dsl/spec.js";
import { type Claim, type Inputs, proveContract } from "../../engines/javascript/index.js";
import { type Completion, Sandbox, using } from "../../engines/sandbox/index.js";
import { typesIn } from "../../ir/bare-type.js";
import { printParams, printType } from "../../ir/print.js";
import type { Script } from "../../ir/script.js";
import type { Param, Type } from "../../ir/type.js";
import { walk } from "../../ir/walk.js";
import { callOf } from "../../obligations/contract/inputs/source.js";
import type { ProofServices } from "../../obligations/contract/judge.js";
import { type Effort, search, THOROUGH } from "../../obligations/contract/search.js";
import { withWorkLimit } from "../../obligations/contract/solver-budget.js";
import { type Failure, failureOf, outcomeOf, promised, tryOn } from "../../obligations/contract/trial.js";
import { memorySnapshot } from "../../repo/tree.js";
import { callRulesFor } from "./call-rules.js";
import { candidatesFor, finiteness, typeOfAll } from "./candidates.js";
import { guardsOf } from "./guards.js";

const OBSERVING: Effort = { ...THOROUGH, inputs: 300 };
const MAX_ROUNDS = 6;
const RESERVED = /^(result|it|old|none)$/;

/** An input on which the function throws an error that it does not raise itself, or returns NaN. */
export interface Accident {
  call: string;
  outcome: string;
}

export interface Draft {
  name: string;
  file: string;
  /** A whole declaration, every clause of which is proved. */
  contract?: string;
  /** Why there is none. */
  reason?: string;
  /** With no contract: the first line of one, to write clauses under. */
  signature?: string;
  /** Inputs of its own types on which it throws without meaning to, or returns NaN. */
  accidents: Accident[];
}

interface Proposal {
  params: Param[];
  result: Type;
  requires: string[];
  throws: string[];
  mayThrow: boolean;
  mayHang?: boolean;
  /** Whole `at` clauses. */
  rules?: string[];
  modifies: string[];
  /** Of each chain, only the first clause is stated. */
  chains: string[][];
}

export interface Drafting {
  services: ProofServices;
  assumes: readonly Assume[];
  types: CheckedTypes;
  /** Links the function again, so that a contract's patterns can name tracked code. */
  linkFor(contract: Contract): Linked;
}

/** Has the type checker fill in what the annotations leave open. It is slow, so it is asked only where they do. */
function completed(signature: Signature, { program }: Linked, types: CheckedTypes): Signature {
  const self = signature.params.filter(({ name }) => name === "this");
  const own = signature.params.slice(self.length);
  let callsOutside = false;
  walk(program, (expr) => {
    callsOutside ||= expr.kind === "outside" || expr.kind === "await";
  });
  const isOpen = own.some(({ type }) => isVague(type)) || (!signature.result && callsOutside);
  const checked = isOpen ? types.signatureAt(signature.fn.at, [program]) : undefined;
  const params = completedParams(own, checked);
  const hasServices = (type: Type): boolean => typesIn(type).some(({ kind }) => /^(unknown|function)$/.test(kind));
  const receiver = self.map(
    (param): Param => (hasServices(param.type) ? { ...param, type: { kind: "unknown" } } : param),
  );
  const result = signature.result ?? (checked?.result.kind === "unknown" ? undefined : checked?.result);
  return { ...signature, params: [...receiver, ...params], result };
}

export async function draftContract(file: string, name: string, linked: Linked, context: Drafting): Promise<Draft> {
  const signature = signatureOf(linked);
  if (!signature) return { name, file, reason: "it has no parameter list to read types from", accidents: [] };
  const sandbox = new Sandbox(bundleOf(linked, context.assumes));
  try {
    const drafter = new Drafter(file, name, linked, sandbox, context);
    return { name, file, ...(await drafter.draft(completed(signature, linked, context.types))) };
  } finally {
    sandbox.close();
  }
}

class Drafter {
  constructor(
    readonly file: string,
    readonly name: string,
    readonly linked: Linked,
    readonly sandbox: Sandbox,
    readonly context: Drafting,
  ) {}

  async draft({ fn, result, widened, ...signature }: Signature): Promise<Omit<Draft, "name" | "file">> {
    const params = signature.params.map((param) =>
      RESERVED.test(param.name) ? { ...param, name: `${param.name}_` } : param,
    );
    const bare: Proposal = {
      params,
      result: { kind: "unknown" },
      requires: [],
      throws: [],
      mayThrow: false,
      modifies: [],
      chains: [],
    };
    if (!this.#parse(bare)) return { reason: "its parameters cannot be written in a spec", accidents: [] };
    const throws = guardsOf(fn, params, this.linked.program).filter((guard) =>
      this.#parse({ ...bare, throws: [guard] }),
    );
    const isTyped = widened.length === 0 && params.every(({ type }) => type.kind !== "unknown");
    const accidents = isTyped ? await this.#accidents(this.#parse({ ...bare, throws }) as Contract) : [];
    const finite = finiteness(params);
    const open = await this.#observe({ ...bare, throws }, result, fn.async);
    const narrow =
      finite.length > 0
        ? await this.#observe({ ...bare, throws, requires: [finite.join(" && ")] }, result, fn.async)
        : open;
    const usefulness = ({ chains, mayThrow }: Proposal): number => chains.length - Number(mayThrow);
    const rules = callRulesFor(fn, params, this.linked.program).filter((rule) =>
      this.#parse({ ...bare, rules: [rule] }),
    );
    const proved = await this.#prove({ ...(usefulness(narrow) > usefulness(open) ? narrow : open), rules });
    const heading = proved.contract ? undefined : this.#text({ ...bare, result: open.result }).trimEnd();
    return { ...proved, signature: heading, accidents };
  }

  /** Fills in a proposal with whatever no run contradicts. */
  async #observe(start: Proposal, annotated: Type | undefined, async = false): Promise<Proposal> {
    const seen: unknown[] = [];
    const modifies = new Set<string>();
    await this.#runs(start, (failures, after) => {
      if (after.ending === "returned") seen.push(after.values.get(after.value));
      for (const { claim, culprit } of failures) if (claim.kind === "modifies" && culprit) modifies.add(culprit);
    });
    const settled = (annotated && promised(annotated)) ?? annotated ?? typeOfAll(seen);
    const result: Type = async || (annotated && promised(annotated)) ? { kind: "promise", value: settled } : settled;
    const guessed = { ...start, result, modifies: [...modifies] };
    const chains = candidatesFor(start.params, settled, guessed.modifies, seen);
    const proposal: Proposal = { ...guessed, chains: this.#wellTyped(guessed, chains) };
    const failed: Claim[] = [];
    await this.#runs(proposal, (failures) => failed.push(...failures.map(({ claim }) => claim)), true);
    return without(proposal, failed, true);
  }

  async #runs(
    proposal: Proposal,
    note: (failures: Failure[], after: Completion) => void,
    withWeakerClauses = false,
  ): Promise<void> {
    const contract = this.#parse(proposal, withWeakerClauses);
    if (!contract) return;
    await search([this.sandbox], contract, this.linked.program, OBSERVING, (inputs, steps) => {
      const trial = tryOn(this.sandbox, contract, inputs, steps);
      if (!trial || "doubt" in trial) return trial;
      if (trial.after) note(trial.failures, trial.after);
      return new Map();
    });
  }

  /**
   * Drops the clauses that are not proved until all are. They are proved together, since a recursive call relies on
   * them all.
   */
  async #prove(first: Proposal): Promise<Pick<Draft, "contract" | "reason">> {
    let proposal = first;
    let reason = "nothing about it could be proved";
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const contract = this.#parse(proposal);
      if (!contract) break;
      const confirm = async (inputs: Inputs, claim: Claim, script?: Script): Promise<Failure | undefined> =>
        failureOf(await using([this.sandbox], () => tryOn(this.sandbox, contract, inputs, undefined, script)), claim);
      const outcomes = await proveContract(this.context.linkFor(contract).program, contract, {
        solver: withWorkLimit(this.context.services.solver),
        assumptions: this.context.assumes,
        label: contract.key,
        confirm,
      });
      const open = outcomes.filter(({ outcome, unmatched }) => outcome.status !== "proved" || unmatched);
      const { mayThrow, chains, throws, rules = [], result } = proposal;
      const hasResult = !/^(unknown|void)$/.test((promised(result) ?? result).kind);
      const saysSomething = !mayThrow || chains.length + throws.length + rules.length > 0 || hasResult;
      if (open.length === 0) return saysSomething ? { contract: this.#text(proposal) } : { reason };
      for (const { outcome } of open)
        if (outcome.status === "unknown") reason = outcome.reason + (outcome.at ? ` (line ${outcome.at.line})` : "");
      const next = without(
        proposal,
        open.map(({ claim }) => claim),
        false,
      );
      if (this.#text(next) === this.#text(proposal)) break;
      proposal = next;
    }
    return { reason };
  }

  async #accidents(contract: Contract): Promise<Accident[]> {
    const errorsRaised = new Set<unknown>();
    walk(this.linked.program, (expr) =>
      expr.kind === "new" && expr.callee.kind === "global" ? errorsRaised.add(expr.callee.name) : undefined,
    );
    const { found } = await search([this.sandbox], contract, this.linked.program, THOROUGH, (inputs, steps) => {
      const trial = tryOn(this.sandbox, contract, inputs, steps);
      if (!trial || !("failures" in trial)) return trial;
      const { after, failures } = trial;
      const kinds = new Map<string, string>();
      if (!after) return kinds;
      const { type, label } = (typeof after.value === "number" && after.graph.objects[after.value]) || {};
      const unguarded = after.ending === "threw" && failures.some(({ claim }) => claim.kind === "throws");
      if (unguarded && type === "error" && label !== "Error" && !errorsRaised.has(label))
        kinds.set(`${label}`, outcomeOf([], after, after));
      if (Number.isNaN(after.values.get(after.value)) && !/NaN/.test(Object.values(inputs).join()))
        kinds.set("NaN", outcomeOf([], after, after));
      return kinds;
    });
    return [...found.values()].map(({ inputs, witness }) => ({
      call: callOf(this.name, contract.params, inputs),
      outcome: witness,
    }));
  }

  #wellTyped(proposal: Proposal, chains: string[][]): string[][] {
    if (this.#parse({ ...proposal, chains }, true)) return chains;
    return chains.filter((chain) => this.#parse({ ...proposal, chains: [chain] }, true));
  }

  #parse(proposal: Proposal, withWeakerClauses = false): Contract | undefined {
    const files = new Map([["spec/draft.proviso", this.#text(proposal, withWeakerClauses)]]);
    return loadSpec(memorySnapshot().with(files)).spec?.contracts[0];
  }

  #text(proposal: Proposal, withWeakerClauses = false): string {
    const { params, result, requires, throws, mayThrow, mayHang, modifies, rules = [] } = proposal;
    const clauses = [
      ...requires.map((text) => `requires ${text}`),
      ...throws.map((text) => `throws ${text}`),
      ...(mayThrow ? ["may throw"] : []),
      ...(mayHang ? ["may hang"] : []),
      ...(modifies.length > 0 ? [`modifies ${modifies.join(", ")}`] : []),
      ...ensuresOf(proposal, withWeakerClauses).map((text) => `ensures ${text}`),
      ...rules,
    ];
    const body = clauses.length > 0 ? ` {\n${clauses.map((clause) => `  ${clause}\n`).join("")}}` : "";
    return `contract ${this.name}(${printParams(params)}): ${printType(result)} in ${JSON.stringify(this.file)}${body}\n`;
  }
}

/** With `withWeakerClauses`, every clause of each chain. */
function ensuresOf({ chains }: Proposal, withWeakerClauses: boolean): string[] {
  return [...new Set(chains.flatMap((chain) => (withWeakerClauses ? chain : chain.slice(0, 1))))];
}

/** The proposal with these claims of it given up or weakened. */
function without(proposal: Proposal, failed: Claim[], withWeakerClauses: boolean): Proposal {
  const ensures = ensuresOf(proposal, withWeakerClauses);
  const lost = new Set(failed.map((claim) => (claim.kind === "ensures" ? ensures[claim.index] : claim.kind)));
  const chains = proposal.chains
    .map((chain) => chain.filter((clause) => !lost.has(clause)))
    .filter((chain) => chain.length > 0);
  const rules = proposal.rules?.filter(
    (_, index) => !failed.some((claim) => claim.kind === "at" && claim.index === index),
  );
  const next = { ...proposal, chains, rules };
  if (lost.has("ends")) next.mayHang = true;
  if (lost.has("requires") || (lost.has("throws") && proposal.mayThrow)) next.throws = [];
  if (lost.has("requires") || lost.has("throws")) next.mayThrow = true;
  if (lost.has("result")) {
    const anything: Type = { kind: "unknown" };
    const isNarrowPromise = (promised(proposal.result) ?? anything).kind !== "unknown";
    Object.assign(next, { result: isNarrowPromise ? { kind: "promise", value: anything } : anything, chains: [] });
  }
  if (lost.has("modifies"))
    next.modifies = proposal.params
      .filter(({ type }) => /^(object|array|tuple|record|map|set|bytes|date)$/.test(type.kind))
      .map(({ name }) => name);
  return next;
}
