// Lists what a workflow claims, has the model checker decide each claim, and words the findings.
//
// The claims are that each invariant holds, each field keeps its type, each `reaches` is reachable, and each action can
// fire and never throws.

import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { Action, Workflow } from "../../dsl/spec.js";
import {
  ANY_STATE,
  actionIsTried,
  clauseFails,
  clauseHolds,
  conditionsOf,
  Decider,
  type Decision,
  describeType,
  endOf,
  fieldIsIllTyped,
  firstIllTyped,
  type Goal,
  oneLine,
  type System,
  takeAction,
  type Witness,
  withSystem,
} from "../../engines/model-checker/index.js";
import { printValue } from "../../ir/print.js";
import type { Span } from "../../ir/span.js";
import { FALSE } from "../../solver/index.js";
import type { Solver } from "../../solver/runner.js";
import { callOf, counterexampleOf, describeState, tableOf, whenReached } from "./trace.js";

interface Claim {
  goal: Goal;
  expectation: "unreachable" | "reachable";
  at: Span;
  clause?: string;
  /** What is claimed, as a sentence. */
  statement: string;
  /** The message if the claim is false. The witness is empty if the claim was that something is reachable. */
  failureMessage(witness: Witness): string;
  help: string;
}

function claimsOf(system: System): Claim[] {
  const { workflow } = system;
  const { name } = workflow;
  const guardHelp = "Tighten the guard of an action in the trace, or correct what it sets.";
  const invariants = workflow.invariants.map(
    (clause, i): Claim => ({
      goal: clauseFails(`invariant:${i + 1}`, clause),
      expectation: "unreachable",
      at: clause.at,
      clause: `invariant ${clause.text}`,
      statement: `\`${oneLine(clause.text)}\` holds in every run of \`${name}\``,
      failureMessage: (run) => `\`${name}\` breaks \`${oneLine(clause.text)}\` ${whenReached(run)}`,
      help: guardHelp,
    }),
  );
  const types = workflow.state.flatMap((field): Claim[] => {
    if (conditionsOf(field.type).length === 0) return [];
    const failureMessage = (run: Witness): string => {
      const fault = firstIllTyped([field], endOf(run));
      const expected = describeType(fault?.expected ?? field.type);
      return `\`${fault?.path}\` becomes \`${printValue(fault?.value)}\` ${whenReached(run)}, which is not \`${expected}\``;
    };
    const statement = `\`${field.name}\` stays \`${describeType(field.type)}\` in every run of \`${name}\``;
    return [
      {
        goal: fieldIsIllTyped(`state:${field.name}`, field),
        expectation: "unreachable",
        at: workflow.at,
        clause: `state { ${field.name}: ${describeType(field.type)} }`,
        statement,
        failureMessage,
        help: guardHelp,
      },
    ];
  });
  const goals = workflow.reaches.map(
    (clause, i): Claim => ({
      goal: clauseHolds(`reaches:${i + 1}`, clause),
      expectation: "reachable",
      at: clause.at,
      clause: `reaches ${clause.text}`,
      statement: `some run of \`${name}\` reaches \`${oneLine(clause.text)}\``,
      failureMessage: () => `no run of \`${name}\` reaches \`${oneLine(clause.text)}\``,
      help: "Add the action that leads there, or correct the guard that shuts the way.",
    }),
  );
  return [...invariants, ...types, ...goals, ...workflow.actions.flatMap((action) => actionClaims(system, action))];
}

function actionClaims(system: System, action: Action): Claim[] {
  const { workflow } = system;
  const fires: Claim = {
    goal: actionIsTried(`action:${action.name}`, workflow, action, "firing"),
    expectation: "reachable",
    at: action.when[0]?.at ?? action.at,
    clause: action.when.map(({ text }) => `when ${text}`).join("  ") || undefined,
    statement: `\`${action.name}\` can fire`,
    failureMessage: () => `\`${action.name}\` can never fire: no run of \`${workflow.name}\` meets its guard`,
    help: "Correct its guard, or add the action that makes the guard true.",
  };
  const { breaks, gaps } = system.move(action, system.start);
  if (breaks === FALSE && gaps.length === 0) return [fires];
  const neverBreaks: Claim = {
    goal: actionIsTried(`action:${action.name}:defined`, workflow, action, "breaking"),
    expectation: "unreachable",
    at: action.at,
    statement: `\`${action.name}\` never throws, and sets only values of the right type`,
    failureMessage(run) {
      const outcome = takeAction(workflow, action, endOf(run), run.inputs);
      return `${whenReached(run)}, \`${callOf({ action, inputs: run.inputs })}\` ${outcome.kind === "broken" ? outcome.problem : ""}`;
    },
    help: "Exclude this case in the action's guard, or handle it in the expression.",
  };
  return [fires, neverBreaks];
}

type Wording = Pick<Finding, "status" | "message" | "help" | "counterexample" | "details" | "location">;

export function doubtOf({ gap, searched }: Decision & { status: "unknown" }): string {
  if (gap) return `the prover does not model ${gap.what}`;
  if (searched === undefined) return "the solver could not decide it within its budget";
  return `runs of up to ${searched} steps do not settle it, and no inductive invariant was found`;
}

function wordingOf(claim: Claim, decision: Decision): Wording {
  if (decision.status === "unknown") {
    const help = decision.gap
      ? "Write it with the operators and methods that workflows support."
      : "State as a further `invariant` the fact that makes it true; invariants are proved together.";
    const message = `cannot prove that ${claim.statement}: ${doubtOf(decision)}`;
    return { status: "unknown", message, help, location: placeOf(decision.gap?.at ?? claim.at) };
  }
  if ((decision.status === "reached") === (claim.expectation === "reachable"))
    return { status: "proved", message: claim.statement };
  if (decision.status === "unreachable") {
    return { status: "refuted", message: claim.failureMessage({ start: {}, steps: [], inputs: {} }), help: claim.help };
  }
  const { witness, shortest } = decision;
  return {
    status: "refuted",
    message: claim.failureMessage(witness),
    help: witness.steps.length > 0 || claim.goal.action ? claim.help : "Make `init` exclude this state.",
    counterexample: counterexampleOf(witness, `reaches ${printValue(endOf(witness))}`),
    details: [...tableOf(witness), ...(shortest ? [] : ["A shorter run may exist."])],
  };
}

export function judgeWorkflow(workflow: Workflow, solver: Solver): Promise<Finding[]> {
  return withSystem(workflow, solver, async (system) => {
    const finding = (label: string, at: Span, wording: Wording, clause?: string): Finding => ({
      id: `workflow:${workflow.name}:${label}`,
      kind: "workflow",
      name: workflow.name,
      engine: "z3",
      location: placeOf(at),
      declaredAt: placeOf(at),
      clause,
      because: workflow.because,
      declaration: workflow.key,
      ...wording,
      ...(wording.status !== "proved" && system.transient && { transient: true }),
    });
    const decider = new Decider(system);
    const start = await decider.initialState();
    const at = workflow.init[0]?.at ?? workflow.at;
    // Without an initial state every invariant would hold, and mean nothing.
    if (start === "none") {
      const message = `no state of \`${workflow.name}\` meets \`init\` and the types of its fields`;
      return [
        finding("init", at, { status: "refuted", message, help: "Correct the clauses that contradict each other." }),
      ];
    }
    if (start === "unsure") {
      const gap = system.stateGaps[0] ?? system.initialGaps[0];
      const message = `cannot find an initial state of \`${workflow.name}\`: ${doubtOf({ status: "unknown", gap })}`;
      return [
        finding("init", gap?.at ?? at, { status: "unknown", message, help: "Give each field a value in `init`." }),
      ];
    }
    const started = finding("init", at, {
      status: "proved",
      message: `\`${workflow.name}\` can start in ${describeState(start)}`,
    });
    const findings: Finding[] = [];
    for (const claim of claimsOf(system)) {
      const decision = await decider.decide(claim.goal, claim.expectation);
      const engine = decision.status === "reached" && decision.ran ? "run" : "z3";
      findings.push({ ...finding(claim.goal.label, claim.at, wordingOf(claim, decision), claim.clause), engine });
    }
    const solved = await decider.confirms(ANY_STATE, { start, steps: [], inputs: {} });
    return [...findings, { ...started, engine: solved ? "z3" : "run" }];
  });
}
