// Chooses the requests that are worth sending in a state. This is boundary-value testing, with the workflow as the oracle.
//
// Take `refund(amount)` with the guard `amount <= paid - refunded`, in a state where 70 can still be refunded. Many amounts
// are run on the workflow, in ascending order. Those up to 70 are taken and the rest are refused, so 70 and 71 are kept. So
// are a few ordinary inputs, and some of the wrong type.
import type { Action, Workflow } from "../../dsl/spec.js";
import {
  firstIllTyped,
  ifEvaluable,
  isExact,
  isTrue,
  membersOf,
  mismatch,
  numbersIn,
  type State,
  samplesOf,
  takeAction,
} from "../../engines/model-checker/index.js";
import type { Param } from "../../ir/type.js";
import { carriesBody, type Route } from "../simulate/routes.js";

/** How many ordinary inputs are kept for each way in which a request can end. */
const MAX_PLAIN_INPUTS = 3;
const MAX_STATE_NUMBERS = 6;
/** An ordinary amount, so that a state has room for several steps. */
const ROOMY_NUMBER = 100;

/** One request. */
export interface Move {
  route: Route;
  inputs: State;
}

/** A request, with what the workflow does on it. */
export interface MoveOutcome extends Move {
  /** `taken`, or else the text of the guard or the type that refuses it. */
  ending: string;
  /** The state afterwards, if it is taken. */
  next?: State;
}

export class Moves {
  readonly #workflow: Workflow;
  readonly #routes: Route[];
  readonly #samples: Map<Action, State[]>;
  readonly #constants: number[];

  constructor(workflow: Workflow, routes: Route[]) {
    this.#workflow = workflow;
    this.#routes = routes;
    this.#samples = new Map(routes.map(({ action }) => [action, samplesOf(workflow, action.params)]));
    this.#constants = [0, ROOMY_NUMBER, ...numbersIn(workflow)];
  }

  from(state: State): MoveOutcome[] {
    return this.#routes.flatMap((route) => this.#requestsTo(route, state));
  }

  #requestsTo(route: Route, state: State): MoveOutcome[] {
    const run = (inputs: State): MoveOutcome[] => this.#run({ route, inputs }, state);
    const sampled = (this.#samples.get(route.action) ?? []).flatMap(run);
    const kept = firstFewOfEachEnding(sampled);

    // One input is varied at a time, while the others keep values with which the action is taken.
    const usual = sampled.findLast(({ next }) => next) ?? sampled[0];
    for (const param of route.action.params) {
      if (route.keys.includes(param.name)) continue;
      const runWith = (value: unknown): MoveOutcome[] => run({ ...usual?.inputs, [param.name]: value });
      kept.push(...edgesOf(this.#numbersFor(param, state).flatMap(runWith)));
      kept.push(...wrongValuesFor(param).flatMap(runWith));
    }
    const byInputs = new Map(kept.map((outcome) => [JSON.stringify(outcome.inputs), outcome]));
    return [...byInputs.values()];
  }

  /** The numbers to try, in ascending order. A guard compares an input with constants, fields, and their sums and differences. */
  #numbersFor({ type }: Param, state: State): number[] {
    if (!membersOf(type).some(({ kind }) => kind === "int" || kind === "number")) return [];
    const fields = Object.values(state)
      .filter((value) => typeof value === "number")
      .slice(0, MAX_STATE_NUMBERS);
    const terms = [...fields, ...this.#constants];
    const marks = [...terms, ...terms.flatMap((term) => fields.flatMap((field) => [term - field, term + field]))];
    // Adding 0 turns -0 into 0.
    return [...new Set(marks.flatMap((mark) => [mark - 1, mark + 0, mark + 1]))].sort((a, b) => a - b);
  }

  /** Runs a request on the workflow. It gives no outcome if HTTP cannot carry it, or if it breaks the workflow itself. */
  #run(move: Move, state: State): MoveOutcome[] {
    if (!isSendable(move)) return [];
    const workflow = this.#workflow;
    const outcomes = ifEvaluable(() => {
      let ending = "";
      // Where actions share a route, the first that accepts a request is taken.
      for (const { action, method, path } of this.#routes) {
        if (method !== move.route.method || path !== move.route.path) continue;
        const fault = firstIllTyped(action.params, move.inputs);
        const outcome = fault ? undefined : takeAction(workflow, action, state, move.inputs);
        if (outcome?.kind === "broken") return [];
        if (outcome?.kind === "moved") {
          const next = outcome.state;
          const isSound =
            isExact(next) &&
            !firstIllTyped(workflow.state, next) &&
            workflow.invariants.every((each) => isTrue(each, next));
          return isSound ? [{ ...move, ending: "taken", next }] : [];
        }
        ending += outcome?.guard.text ?? `${fault?.path} is ill-typed`;
      }
      return [{ ...move, ending }];
    });
    return outcomes ?? [];
  }
}

function firstFewOfEachEnding(outcomes: MoveOutcome[]): MoveOutcome[] {
  const counts = new Map<string, number>();
  return outcomes.filter(({ ending }) => {
    const count = counts.get(ending) ?? 0;
    counts.set(ending, count + 1);
    return count < MAX_PLAIN_INPUTS;
  });
}

/** Keeps the first and the last of each stretch of inputs that end alike, and the ordinary amount. */
function edgesOf(outcomes: MoveOutcome[]): MoveOutcome[] {
  return outcomes.filter(
    ({ ending, inputs }, index) =>
      ending !== outcomes[index - 1]?.ending ||
      ending !== outcomes[index + 1]?.ending ||
      Object.values(inputs).includes(ROOMY_NUMBER),
  );
}

/** A missing value, and values that no sensible coercion would make fit the type. */
function wrongValuesFor({ type }: Param): unknown[] {
  const isWhole = membersOf(type).some(({ kind }) => kind === "int");
  return [undefined, "no-such-value", ...(isWhole ? [1.5] : [])].filter((value) => mismatch(type, value, "shape"));
}

function isSendable({ route, inputs }: Move): boolean {
  return Object.entries(inputs).every(([name, value]) => {
    if (route.variables.includes(name))
      return value !== undefined && value !== "" && typeof value !== "object" && isJson(value);
    return isJson(value) && (carriesBody(route.method) || typeof value !== "object");
  });
}

function isJson(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).every(isJson);
  return typeof value === "number" ? Number.isFinite(value) && isExact(value) : typeof value !== "bigint";
}
