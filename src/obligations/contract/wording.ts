// Words the findings of a contract: one method for each way in which a check can end.

import type { Diagnostic, Engine, Finding, Status } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { plural } from "../../base/text/plain.js";
import { closest } from "../../base/text/suggest.js";
import { fieldsMarked } from "../../code/functions/constant-fields.js";
import type { Linked, Unlinked } from "../../code/functions/link.js";
import { nameOf } from "../../code/functions/module.js";
import type { Contract } from "../../dsl/spec.js";
import { claimKey } from "../../engines/javascript/claims.js";
import type { Claim, ClaimOutcome, Doubt, Inputs } from "../../engines/javascript/index.js";
import type { Inconclusive } from "../../engines/sandbox/index.js";
import type { CallRule } from "../../ir/calls.js";
import { printPattern, printType } from "../../ir/print.js";
import type { Program } from "../../ir/syntax.js";
import type { Clause } from "../../ir/type.js";
import { describeAssumption } from "./assumes.js";
import { callOf } from "./inputs/source.js";
import type { Failure } from "./trial.js";

const oneLine = (text: string): string => text.replace(/\s+/g, " ");

/** Lists up to three places that may change module variables which the function reads. */
function unstableState({ bindings }: Program): string[] {
  return Object.entries(bindings)
    .flatMap(([id, { changedAt }]) =>
      changedAt ? `\`${nameOf(id)}\` may be changed at ${changedAt.file}:${changedAt.line}` : [],
    )
    .slice(0, 3);
}

export class Wording {
  readonly #name: string;

  constructor(
    readonly contract: Contract,
    readonly linked: Linked | Unlinked,
  ) {
    this.#name = `\`${contract.name}\``;
  }

  unlinked({ status, reason, similar }: Unlinked): Finding {
    if (status === "unreadable")
      return {
        ...this.#finding(undefined, "unknown", "fold", reason),
        help: "The function must be in a file that parses, and reach little enough code to follow.",
      };
    const help = `${similar ? `Did you mean \`${similar}\`? ` : ""}Restore the function; if it has moved, the contract must follow it.`;
    return { ...this.#finding(undefined, "refuted", "fold", reason), help };
  }

  proved({ claim, assumed = [], unmatched }: ClaimOutcome<unknown>): Finding {
    const finding = this.#finding(claim, "proved", "z3", this.#statement(claim));
    if (assumed.length > 0) finding.assumptions = assumed.map(describeAssumption);
    if (unmatched && claim.kind === "at") finding.note = this.#matchesNothing(this.#rule(claim), unmatched);
    return finding;
  }

  #rule({ index }: { index: number }): CallRule {
    return this.contract.callRules?.[index] as CallRule;
  }

  #matchesNothing({ pattern }: CallRule, names: string[]): Diagnostic {
    const length = pattern.text.split(".").length;
    const endings = names.map((name) => name.split(".").slice(-length).join("."));
    const similar = closest(pattern.text, endings);
    return {
      severity: "warning",
      code: "pattern-matches-nothing",
      message: `\`at ${printPattern(pattern)}\` matches no call that ${this.#name} makes`,
      help: similar
        ? `Did you mean \`${similar}\`?`
        : "A pattern matches the end of an outside name. Name tracked code with `in`.",
      location: placeOf(pattern.at),
    };
  }

  cannotTestCalls(claim: Claim): Finding {
    const help = "Move the clause to a contract that is proved: a test does not watch the calls that a function makes.";
    return { ...this.#finding(claim, "unknown", "run", `cannot test that ${this.#statement(claim)}`), help };
  }

  tested(claim: Claim, runs: number): Finding {
    return this.#finding(claim, "tested", "run", `${this.#statement(claim)}, on ${plural(runs, "generated input")}`);
  }

  unsatisfiable(claim: Claim): Finding {
    if (claim.kind === "throws") {
      const help = `Under \`may throw\`, some input must still return. Finish ${this.#name}.`;
      return {
        ...this.#finding(claim, "refuted", "z3", `${this.#name} never returns, so its contract says nothing`),
        help,
      };
    }
    const message = `no arguments meet what ${this.#name} requires, so its contract says nothing`;
    const help = "Look for `requires` clauses and `where` conditions that contradict each other.";
    const finding = this.#finding({ kind: "requires" }, "refuted", "z3", message);
    return { ...finding, location: finding.declaredAt, help };
  }

  refuted(inputs: Inputs, failure: Failure, engine: Engine): Finding {
    const { claim, clause, clauseThrew, culprit, outcome, calls } = failure;
    const [message, help] = this.#complaint(failure);
    const finding = this.#finding(claim, "refuted", engine, message, clause);
    const counterexample = { inputs, outcome, replayed: true, call: this.#call(inputs), calls };
    const details = culprit && (clauseThrew || claim.kind === "result") ? [culprit] : undefined;
    const field = this.#likelyConstantIn(inputs);
    if (field === undefined) return { ...finding, counterexample, details, help };
    const reason = `it fails for some value of \`this.${field}\`, which is not known to keep its first one`;
    const advice = "Make the value a constant of the module, or give the field a type in the contract's `this`.";
    return this.unknown(claim, { status: "unknown", reason, help: advice }, { shared: false });
  }

  /** A field of `this: unknown` to which these inputs give a value, although the class may never let it have that. */
  #likelyConstantIn(inputs: Inputs): string | undefined {
    const isOutside = this.contract.params.some(({ name, type }) => name === "this" && type.kind === "unknown");
    const fields =
      isOutside && this.linked.status === "linked" ? fieldsMarked(this.linked.program, "isLikelyConstant") : [];
    return [...fields].find((name) => inputs.this?.includes(` ${name}: `));
  }

  unknown(
    claim: Claim,
    doubt: Doubt,
    seen: { shared: boolean; runs?: number; replay?: Inconclusive & { inputs: Inputs } },
  ): Finding {
    const { shared, runs, replay } = seen;
    const subject = shared ? `the contract of ${this.#name}` : `that ${this.#statement(claim)}`;
    const finding = this.#finding(
      shared ? undefined : claim,
      "unknown",
      "z3",
      `cannot prove ${subject}: ${doubt.reason}`,
    );
    const details = [
      ...(this.linked.status === "linked" ? unstableState(this.linked.program) : []),
      ...(replay ? [`${this.#call(replay.inputs)} may break it, but cannot be replayed: ${replay.doubt}`] : []),
      ...(runs ? [`no fault showed on ${plural(runs, "generated input")}`] : []),
    ];
    return {
      ...finding,
      location: doubt.at ? placeOf(doubt.at) : finding.location,
      help: doubt.help ?? "If no proof can reach this, `by testing` checks the contract on generated inputs.",
      details: details.length > 0 ? details : undefined,
      transient: doubt.transient,
    };
  }

  untestable({ doubt, inputs, stopped }: Inconclusive & { inputs: Inputs }): Finding {
    const help = stopped
      ? "Make the function finish on this input; if no caller can pass it, the contract needs a `requires` that says so."
      : "A test calls the function by itself, with the packages that are installed. Install what it needs, or pass that in.";
    const message = `cannot test \`${this.#call(inputs)}\`: ${doubt}`;
    return { ...this.#finding(undefined, "unknown", "run", message), help };
  }

  notRunInNode(reason: string | undefined): Finding {
    if (reason !== undefined) return this.#finding(undefined, "unknown", "run", `cannot test ${this.#name}: ${reason}`);
    const message = `the test of ${this.#name} needs real Node, and was not run`;
    return { ...this.#finding(undefined, "deferred", "fold", message), help: "Add `--evidence` to run it now." };
  }

  tooFewInputs(runs: number): Finding {
    const message = `only ${plural(runs, "generated input")} met what ${this.#name} requires, which is too few to test it`;
    const help = "Say more of it in the parameters' types or as plain bounds, such as `n >= 1 && n <= 12`.";
    return { ...this.#finding({ kind: "requires" }, "unknown", "run", message), help };
  }

  #call(inputs: Inputs): string {
    return callOf(this.contract.name, this.contract.params, inputs);
  }

  /** What a claim says, such as "`f` never throws". */
  #statement(claim: Claim): string {
    const { ensures, throws, mayThrow, result, modifies } = this.contract;
    const name = this.#name;
    switch (claim.kind) {
      case "requires":
        return `some arguments meet what ${name} requires`;
      case "throws":
        if (mayThrow) return `${name} throws whenever it must`;
        return throws.length > 0 ? `${name} throws exactly when it should` : `${name} never throws`;
      case "result":
        return `${name} returns \`${printType(result)}\``;
      case "ensures":
        return `${name} ensures \`${oneLine(ensures[claim.index]?.text ?? "")}\``;
      case "at":
        return `${name} keeps its rule at every call of \`${this.#rule(claim).pattern.text}\``;
      case "ends":
        return `${name} ends`;
      case "modifies":
        return `${name} writes to no argument${modifies.length > 0 ? ` but \`${modifies.join("`, `")}\`` : ""}`;
    }
  }

  /** What to tell the author about a failure. */
  #complaint({ claim, clause, clauseThrew, culprit, missing }: Failure): [message: string, help: string] {
    const name = this.#name;
    const text = `\`${oneLine(clause?.text ?? "")}\``;
    const handleInput = `Change ${name} so that it handles this input.`;
    if (claim.kind === "ends")
      return [
        `${name} can overflow the stack`,
        "Make the recursion end sooner, turn it into a loop, or bound the input with `requires`.",
      ];
    if (claim.kind === "at") {
      const call = `${name} can call \`${this.#rule(claim).pattern.text}\``;
      if (missing)
        return [`${call} with no \`${oneLine(missing.text)}\` before it`, "Make that call first, on every path."];
      return [`${call} although ${text} does not hold`, `Make sure of ${text} before the call.`];
    }
    if (claim.kind === "requires")
      return [`${text} can throw`, "Guard the part that throws, with `&&`, `?.` or an earlier `requires`."];
    if (clauseThrew) return [`${text} can throw on what ${name} leaves`, handleInput];
    if (claim.kind === "ensures") return [`${name} can break ${text}`, handleInput];
    if (claim.kind === "result")
      return [`${name} can return something that is not \`${printType(this.contract.result)}\``, handleInput];
    if (claim.kind === "modifies")
      return [`${name} can write to its argument \`${culprit}\``, `Work on a copy of \`${culprit}\`.`];
    if (clause) return [`${name} can return although ${text}`, `Make ${name} throw on this input.`];
    return [
      `${name} can throw ${this.contract.throws.length > 0 ? "when no `throws` condition holds" : "although its contract has no `throws`"}`,
      handleInput,
    ];
  }

  #finding(claim: Claim | undefined, status: Status, engine: Engine, message: string, given?: Clause): Finding {
    const { key, name, because, at, ensures, throws, requires } = this.contract;
    const lists = {
      ensures: claim?.kind === "ensures" ? [ensures[claim.index]] : [],
      throws,
      requires,
      at: claim?.kind === "at" ? this.#rule(claim).must : [],
      result: [],
      ends: [],
      modifies: [],
    };
    const allOfKind = claim ? (lists[claim.kind] as Clause[]) : [];
    const clauses = given ? [given] : allOfKind;
    const keywordOfClaim = claim?.kind === "at" ? "must" : claim?.kind;
    const keyword = given && throws.includes(given) ? "throws" : keywordOfClaim;
    return {
      id: claim ? `${key}:${claimKey(claim)}` : key,
      kind: "contract",
      name,
      status,
      engine,
      message,
      location: placeOf(this.linked.at ?? at),
      declaredAt: placeOf(clauses[0]?.at ?? at),
      clause: clauses.map(({ text }) => `${keyword} ${text}`).join("\n") || undefined,
      because,
      declaration: key,
    };
  }
}
